#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>

#include "troupe/core/context.hpp"
#include "troupe/timers/alarm.hpp"

namespace troupe::detail {

/// Says when a push lets the shard's other work run: after a short time, rather than a fixed number
/// of pushes. A message's size is unknown, but a large one takes long to make, so this bounds the
/// bytes on their way as well as the messages.
class PushPace {
 public:
  /// Counts a push. It reads the clock only at the end of a burst.
  bool ends_burst() {
    if (--left_ != 0) return false;
    const Instant start = std::exchange(burst_start_, here->alarms->read_clock());
    const Duration taken = std::max(burst_start_ - start, Duration{1});
    burst_ =
        std::clamp<std::int64_t>(burst_ * burst_time / taken, 1, std::min(2 * burst_, max_burst));
    left_ = burst_;
    return true;
  }

  /// The time that a pusher has waited is no part of its burst.
  void on_resumed() { burst_start_ = here->alarms->last_reading(); }

 private:
  static constexpr std::chrono::microseconds burst_time{100};
  static constexpr std::int64_t max_burst = 256;

  std::int64_t burst_ = 1;
  std::int64_t left_ = 1;
  Instant burst_start_{};
};

}  // namespace troupe::detail
