#pragma once

#include <coroutine>
#include <string>

#include "troupe/core/waiter.hpp"

namespace troupe {
namespace detail {

class SleepWait final : public Waiter, private Alarm {
 public:
  template <class When>
  explicit SleepWait(When when) {
    arm(*shard_context("sleep()").alarms, when);
  }

  static bool await_ready() noexcept { return false; }
  void await_suspend(Suspending coroutine) { suspend(coroutine); }
  static void await_resume() noexcept {}

 private:
  [[nodiscard]] std::string describe() const override { return "the end of a sleep"; }
  [[nodiscard]] bool holds_shutdown(Instant limit) const override { return deadline() < limit; }
  void ring() override { resume(); }
};

template <class When>
struct [[nodiscard("co_await it")]] Sleep {
  SleepWait operator co_await() const { return SleepWait{when}; }
  When when;
};

/// Goes to the back of the shard's own lane.
class YieldWait final : public Waiter {
 public:
  ~YieldWait();
  static bool await_ready() noexcept { return false; }
  void await_suspend(Suspending coroutine);
  static void await_resume() noexcept {}

 private:
  class Ticket;
  [[nodiscard]] std::string describe() const override { return "its turn"; }

  Ticket* ticket_ = nullptr;
};

struct [[nodiscard("co_await it")]] Yield {
  YieldWait operator co_await() const { return {}; }
};

}  // namespace detail

/// Suspends for at least `delay`, counted from the `co_await`. Cancelling it leaves nothing behind.
inline detail::Sleep<Duration> sleep(Delay delay) { return {delay.length()}; }
inline detail::Sleep<Instant> sleep_until(Instant instant) { return {instant}; }

/// Suspends until the messages that are already waiting on this shard have run.
inline detail::Yield yield() { return {}; }

}  // namespace troupe
