// Each actor pings a random other, and again when the pong comes.
#include "stage.hpp"

namespace bench::big {
namespace {

using troupe::Ref;

class Member;

struct Crowd {
  std::vector<Ref<Member>> members;
};
struct Ping {
  Ref<Member> from;
};
struct Pong {};

class Member : public troupe::Actor<Member> {
 public:
  Member(Count seed, Count pings, Ref<Tally> tally) : random_(seed), pings_(pings), tally_(tally) {}

  void on(Crowd crowd) { crowd_ = std::move(crowd.members); }
  void on(Go) { crowd_[random_.below(std::ssize(crowd_))].send(Ping{self()}); }
  void on(Ping ping) const { ping.from.send(Pong{}); }
  void on(Pong) {
    if (++pongs_ == pings_) return tally_.send(Done{2 * pongs_});
    on(Go{});
  }

 private:
  std::vector<Ref<Member>> crowd_;
  Random random_;
  Count pings_;
  Count pongs_ = 0;
  Ref<Tally> tally_;
};

troupe::Task<> app(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  const Count pings = args["count"] / (2 * args["actors"]);
  std::vector<Ref<Member>> crowd(args["actors"]);
  for (Count i = 0; i < std::ssize(crowd); ++i) {
    crowd[i] = troupe::spawn_on<Member>(shard_for(i), i, pings, tally);
  }
  for (const auto member : crowd) co_await member.ask(Crowd{crowd});
  co_await time_actors(tally, crowd);
}

const Workload workload{"big", in_service<app>};
const Workload under_simulation{"simulated_big", simulated<app>};

}  // namespace
}  // namespace bench::big
