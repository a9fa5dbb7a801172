#pragma once

#include <chrono>

#include "troupe/timers/clock.hpp"

namespace troupe {

/// How long an ask or a push may wait. Any duration converts to it. A timeout around the call can
/// only shorten a limit that the caller gave, but takes the place of a default.
class WaitLimit {
 public:
  constexpr WaitLimit(Delay given) : length_(given.length()) {}
  template <class Rep, class Period>
  constexpr WaitLimit(std::chrono::duration<Rep, Period> given) : WaitLimit(Delay{given}) {}

  static constexpr WaitLimit by_default(Delay length) {
    WaitLimit limit{length};
    limit.length_ = -limit.length_;
    return limit;
  }

  [[nodiscard]] constexpr Duration length() const { return is_default() ? -length_ : length_; }

  /// The limit once `timeout` is around the wait.
  [[nodiscard]] constexpr WaitLimit under(Delay timeout) const {
    return is_default() || timeout.length() < length_ ? timeout.length() : length_;
  }

 private:
  [[nodiscard]] constexpr bool is_default() const { return length_ < Duration::zero(); }

  Duration length_;  // negative for a default, which keeps a future at two words
};

}  // namespace troupe
