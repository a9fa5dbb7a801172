#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "troupe/core/task.hpp"

namespace troupe {

/// Lets coroutines wait until something is true, without polling. It belongs to the shard that
/// first uses it, and throws `Misuse` on any other thread; a `OneShot` works across threads.
///
/// While a handler waits, its actor takes no message. So if another of that actor's handlers is to
/// make the change, wait in a started task.
class Condition {
 public:
  Condition();
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;
  /// Waits that remain throw `Abandoned`, without calling their tests again.
  ~Condition();

  /// Ends once `is_met()` is true, which it asks when awaited and after each `notify`. Cancelling
  /// it leaves nothing behind.
  template <std::predicate Test>
  Task<> until(Test is_met) const {
    return wait_until(state_, std::move(is_met));
  }

  /// Call it after each change. The tests run once the caller's code returns or suspends.
  void notify() const;

 private:
  struct State;

  template <class Test>
  static Task<> wait_until(std::shared_ptr<State> state, Test is_met) {
    require_usable(*state);
    while (!is_met()) co_await next_change(*state);
  }

  static void require_usable(State& state);
  static Task<> next_change(State& state);

  std::shared_ptr<State> state_;
};

}  // namespace troupe
