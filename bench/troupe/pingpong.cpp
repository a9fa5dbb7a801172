// One message goes to and fro between two actors.
#include "stage.hpp"

namespace bench::pingpong {
namespace {

using troupe::Ref;

class Pinger;

struct Ping {
  Ref<Pinger> from;
  Count trips;
};
struct Pong {
  Count trips;
};

struct Ponger : troupe::Actor<Ponger> {
  void on(Ping ping) const;
};

class Pinger : public troupe::Actor<Pinger> {
 public:
  Pinger(Ref<Ponger> peer, Count trips, Ref<Tally> tally)
      : peer_(peer), trips_(trips), tally_(tally) {}

  void on(Go) { peer_.send(Ping{self(), 0}); }
  void on(Pong pong) {
    if (pong.trips == trips_) return tally_.send(Done{pong.trips});
    peer_.send(Ping{self(), pong.trips});
  }

 private:
  Ref<Ponger> peer_;
  Count trips_;
  Ref<Tally> tally_;
};

void Ponger::on(Ping ping) const { ping.from.send(Pong{ping.trips + 1}); }

Ref<Pinger> spawn_pair(Arguments args, Ref<Tally> tally) {
  return troupe::spawn<Pinger>(troupe::spawn_on<Ponger>(shard_for(1)), args["count"], tally);
}

troupe::Task<> play(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  co_await time_actor(tally, spawn_pair(args, tally));
}

troupe::Task<> play_then_idle(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  spawn_pair(args, tally).send(Go{});
  const Count trips = co_await tally.ask(Tally::SumOf{1}, kPatience);
  const std::chrono::milliseconds time(args["milliseconds"]);
  report_value(co_await troupe::blocking(idle_cpu_percent, time), trips);
}

const Workload pingpong{"pingpong", in_service<play>};
const Workload idle_cpu{"idle_cpu", in_service<play_then_idle>};

}  // namespace
}  // namespace bench::pingpong
