// What all of Troupe's workloads run on.
#pragma once

#include <optional>
#include <troupe/troupe.hpp>
#include <vector>

#include "workload.hpp"

namespace bench {

// For asks that last a whole run.
constexpr std::chrono::minutes kPatience{1};

using App = troupe::Task<> (*)(Arguments);

// Runs `app` as part of a service: with a timer armed on each shard, and a listener open.
void run_in_service(Arguments args, App app);

// Makes an app a workload: `const Workload workload{"name", in_service<app>};`
template <App kApp>
void in_service(Arguments args) {
  run_in_service(args, kApp);
}

// The same under simulation. Stopwatches still measure real time.
void simulate_service(Arguments args, App app);

template <App kApp>
void simulated(Arguments args) {
  simulate_service(args, kApp);
}

// The nth actor of a group goes to this shard.
inline unsigned shard_for(Count nth) { return static_cast<unsigned>(nth % troupe::shard_count()); }

struct Go {};
struct Done {
  Count number;
};

// Adds up the numbers that actors finish with.
class Tally : public troupe::Actor<Tally> {
 public:
  struct SumOf {
    Count answers;
  };

  void on(SumOf request, troupe::Reply<Count> reply) {
    reply_.emplace(std::move(reply));
    add(0, -request.answers);
  }
  void on(Done done) { add(done.number, 1); }

 private:
  void add(Count number, Count answers) {
    sum_ += number;
    surplus_ += answers;
    if (reply_ && surplus_ == 0) reply_->send(sum_);
  }

  std::optional<troupe::Reply<Count>> reply_;
  Count sum_ = 0;
  Count surplus_ = 0;
};

// Sends Go to the actors, and reports the time until each has led to one Done.
template <typename A>
troupe::Task<> time_actors(troupe::Ref<Tally> tally, std::vector<troupe::Ref<A>> actors) {
  for (const auto actor : actors) co_await actor.started();
  const Stopwatch stopwatch;
  for (const auto actor : actors) actor.send(Go{});
  stopwatch.report(co_await tally.ask(Tally::SumOf{std::ssize(actors)}, kPatience));
}

template <typename A>
troupe::Task<> time_actor(troupe::Ref<Tally> tally, troupe::Ref<A> actor) {
  return time_actors(tally, std::vector{actor});
}

}  // namespace bench
