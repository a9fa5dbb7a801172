#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>

#include "troupe/timers/timer.hpp"

namespace troupe {

/// Timers for a program that has its own loop. For one thread at a time; the clock must outlive it.
/// Actions run only inside `fire_due`, `wait_and_fire` and `Timer::fire`, and their exceptions come
/// out of those calls, leaving the other timers as they were.
class Timers {
 public:
  explicit Timers(Clock& clock = real_clock()) : heap_(clock) {}

  Timer after(Delay delay, std::invocable auto action) {
    return make(std::move(action)).start_after(delay.length());
  }
  Timer at(Instant instant, std::invocable auto action) {
    return make(std::move(action)).start_at(instant);
  }
  Timer every(Delay interval, std::invocable auto action, Periodic options = {}) {
    return make(std::move(action)).start_every(interval.length(), options);
  }

  /// Zero if a timer is due, and nothing if none is running.
  std::optional<Duration> time_until_next();
  /// Returns how many fired. Timers that their actions set wait for the next call.
  std::size_t fire_due();
  /// Sleeps until the next timer is due, then fires. Returns 0 at once if none is running.
  std::size_t wait_and_fire();

 private:
  class Callback : public detail::TimerState {
   public:
    using TimerState::TimerState;

   private:
    virtual void call() = 0;
    void on_due() final;
  };

  template <class Action>
  Callback& make(Action action) {
    struct Bound final : Callback {
      Bound(Timers& timers, Action&& bound)
          : Callback(timers.heap_, timers.owner_), action(std::move(bound)) {}
      void call() override { action(); }
      Action action;
    };
    return *new Bound(*this, std::move(action));
  }

  detail::AlarmHeap heap_;
  detail::TimerOwner owner_;
};

}  // namespace troupe
