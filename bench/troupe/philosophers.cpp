// Philosophers ask a waiter for both their forks, and again at once if they are denied.
#include "savina.hpp"
#include "stage.hpp"

namespace bench::philosophers {
namespace {

using troupe::Ref;

class Philosopher;

struct Hungry {
  Ref<Philosopher> who;
  Count forks;
};
struct Finished {
  Count forks;
};
struct Eat {};
struct Denied {};

class Waiter : public troupe::Actor<Waiter> {
 public:
  void on(Hungry hungry) {
    if ((taken_ & hungry.forks) != 0) return hungry.who.send(Denied{});
    taken_ |= hungry.forks;
    hungry.who.send(Eat{});
  }
  void on(Finished finished) { taken_ ^= finished.forks; }

 private:
  Count taken_ = 0;
};

class Philosopher : public troupe::Actor<Philosopher> {
 public:
  Philosopher(Ref<Waiter> waiter, Count forks, Count meals, Ref<Tally> tally)
      : waiter_(waiter), forks_(forks), meals_(meals), tally_(tally) {}

  void on(Go) { waiter_.send(Hungry{self(), forks_}); }
  void on(Denied) { on(Go{}); }
  void on(Eat) {
    waiter_.send(Finished{forks_});
    if (++eaten_ == meals_) return tally_.send(Done{eaten_});
    on(Go{});
  }

 private:
  Ref<Waiter> waiter_;
  Count forks_;
  Count meals_;
  Count eaten_ = 0;
  Ref<Tally> tally_;
};

troupe::Task<> app(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  const auto waiter = troupe::spawn<Waiter>();
  const Count seats = args["actors"];
  std::vector<Ref<Philosopher>> guests(seats);
  for (Count seat = 0; seat < seats; ++seat) {
    guests[seat] = troupe::spawn_on<Philosopher>(shard_for(seat), waiter, forks_of(seat, seats),
                                                 args["count"] / seats, tally);
  }
  co_await time_actors(tally, guests);
}

const Workload workload{"philosophers", in_service<app>};

}  // namespace
}  // namespace bench::philosophers
