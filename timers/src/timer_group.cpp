#include "troupe/timers/timer_group.hpp"

#include <algorithm>
#include <utility>

namespace troupe {

Timer TimerGroup::add(Timer timer) {
  if (timers_.size() >= sweep_at_) {
    std::erase_if(timers_, [](const Timer& member) { return !member.is_active(); });
    sweep_at_ = std::max<std::size_t>(16, 2 * timers_.size());
  }
  if (is_paused_) timer.pause();
  return timers_.emplace_back(std::move(timer));
}

void TimerGroup::pause() {
  is_paused_ = true;
  for (const Timer& timer : timers_) timer.pause();
}

void TimerGroup::resume() {
  is_paused_ = false;
  for (const Timer& timer : timers_) timer.resume();
}

void TimerGroup::delay(Delay by) {
  for (const Timer& timer : timers_) timer.delay(by);
}

void TimerGroup::cancel() {
  for (const Timer& timer : std::exchange(timers_, {})) timer.cancel();
}

}  // namespace troupe
