#pragma once

#include <cstddef>
#include <vector>

#include "troupe/timers/timer.hpp"

namespace troupe {

/// Timers that pause, resume, delay and cancel together. Destroying the group cancels nothing.
/// Timers that have fired or been cancelled leave it by themselves.
class TimerGroup {
 public:
  /// Returns `timer`, paused if the group is.
  Timer add(Timer timer);

  void pause();
  void resume();
  void delay(Delay by);
  void cancel();

  [[nodiscard]] bool is_paused() const { return is_paused_; }

 private:
  std::vector<Timer> timers_;
  std::size_t sweep_at_ = 0;
  bool is_paused_ = false;
};

}  // namespace troupe
