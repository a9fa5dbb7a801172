#pragma once

#include <chrono>

namespace troupe {

using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;

/// A wait with no limit.
inline constexpr Duration forever = Duration::max();

/// Any `std::chrono` duration as a parameter. Negative ones become zero and huge ones `forever`,
/// where a plain conversion to nanoseconds would overflow.
class Delay {
 public:
  template <class Rep, class Period>
  constexpr Delay(std::chrono::duration<Rep, Period> length) {
    constexpr std::chrono::duration<double> longest = std::chrono::years{290};
    if (length > length.zero()) {
      length_ = length < longest ? std::chrono::ceil<Duration>(length) : forever;
    }
  }

  [[nodiscard]] constexpr Duration length() const { return length_; }

 private:
  Duration length_{};
};

/// `base + length` for a length that is not negative, stopping at the largest value.
template <class Time>
constexpr Time saturating_add(Time base, Duration length) {
  return base > Time::max() - length ? Time::max() : base + length;
}

/// A source of time that never goes back. Tests and simulation supply their own.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Instant now() = 0;
  /// Blocks the thread until `instant` has come.
  virtual void sleep_until(Instant instant) = 0;
};

/// The system's steady clock.
Clock& real_clock();

/// A clock that moves only when told to.
class ManualClock final : public Clock {
 public:
  Instant now() override { return now_; }
  void sleep_until(Instant instant) override { now_ = instant > now_ ? instant : now_; }
  void advance(Delay by) { now_ = saturating_add(now_, by.length()); }

 private:
  Instant now_{};
};

/// A point in time that several waits can share. The clock must outlive it.
class Deadline {
 public:
  explicit Deadline(Delay from_now, Clock& clock = real_clock())
      : clock_(&clock), instant_(saturating_add(clock.now(), from_now.length())) {}

  [[nodiscard]] Instant instant() const { return instant_; }
  [[nodiscard]] Duration remaining() const { return Delay{instant_ - clock_->now()}.length(); }
  [[nodiscard]] bool has_passed() const { return remaining() == Duration::zero(); }

 private:
  Clock* clock_;
  Instant instant_;
};

}  // namespace troupe
