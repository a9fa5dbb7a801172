// What the timer workloads of all contenders share.
#pragma once

#include "workload.hpp"

namespace bench {

// Timers are started, cancelled or reset this many to a turn of the loop, so that work which a
// contender puts off until then is paid for.
constexpr Count kTimersPerTurn = 1000;

// A delay that no run lasts for.
inline std::chrono::milliseconds distant_delay(Random& random) {
  return std::chrono::milliseconds(600'000 + random.below(60'000));
}

// Timing the firing alone: all timers are set, the thread stalls until all are due, and only then
// does the stopwatch start.
class FiringPlan {
 public:
  explicit FiringPlan(Count pending) : time_to_set_(1 + pending / 5000) {}

  std::chrono::milliseconds next_delay() {
    return time_to_set_ + std::chrono::milliseconds(random_.below(time_to_set_.count() + 1));
  }

  // Spins, as sleeping would leave the caches cold.
  void stall_until_all_are_due() const {
    const Stopwatch stopwatch;
    while (stopwatch.elapsed() < 2 * time_to_set_ + std::chrono::milliseconds(1)) {
    }
  }

 private:
  std::chrono::milliseconds time_to_set_;
  Random random_{1};
};

}  // namespace bench
