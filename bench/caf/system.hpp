#pragma once

#include <caf/all.hpp>

#include "workload.hpp"

namespace bench {

using Self = caf::event_based_actor;
using Done = caf::atom_constant<caf::atom("done")>;
using Go = caf::atom_constant<caf::atom("go")>;

// An actor system with a worker for each shard. CAF decides which worker runs an actor, so in a
// row across shards it is free to keep both actors on one.
class System {
 public:
  explicit System(Arguments args) : system_(configure(args)), main_(system_) {}

  // Leaves at once: the workloads do not spend time on ending their actors.
  ~System() { std::_Exit(0); }

  template <caf::spawn_options Options = caf::no_spawn_options>
  caf::actor spawn(auto... args) {
    return system_.spawn<Options>(args...);
  }

  void send(const caf::actor& receiver, auto... content) { main_->send(receiver, content...); }

  // Where actors send (Done, number).
  caf::actor main() const { return caf::actor_cast<caf::actor>(main_); }

  Count sum_of(Count answers) {
    Count sum = 0;
    while (answers-- > 0) main_->receive([&](Done, Count number) { sum += number; });
    return sum;
  }

  // Sends Go to the actors, and reports the time to their answers.
  void time(const std::vector<caf::actor>& actors) {
    const Stopwatch stopwatch;
    for (const caf::actor& actor : actors) send(actor, Go::value);
    stopwatch.report(sum_of(std::ssize(actors)));
  }

 private:
  static caf::actor_system_config& configure(Arguments args) {
    static caf::actor_system_config config;
    config.set("scheduler.max-threads", args["shards"]);
    return config;
  }

  caf::actor_system system_;
  caf::scoped_actor main_;
};

}  // namespace bench
