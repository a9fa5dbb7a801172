#pragma once

#include <chrono>
#include <coroutine>
#include <string>

#include "troupe/actors/stage/cell.hpp"
#include "troupe/core/wait_limit.hpp"
#include "troupe/core/waiter.hpp"

namespace troupe {

inline constexpr std::chrono::seconds default_push_limit{30};

namespace detail {

inline constexpr WaitLimit usual_push_limit = WaitLimit::by_default(default_push_limit);

/// Waits while the receiver is overloaded. Now and then it also lets the shard's other work run,
/// which is what keeps a producer from outrunning a consumer on the same shard.
class PushWait final : public Waiter, private Alarm {
 public:
  PushWait(Id receiver, const Activity& activity, Duration limit)
      : receiver_(receiver), activity_(activity), limit_(limit) {}

  bool await_ready();
  void await_suspend(Suspending coroutine);
  void await_resume() const {
    if (has_timed_out_) throw_timeout();
  }

 private:
  void run_deferred() noexcept override;
  void ring() override;
  [[nodiscard]] std::string describe() const override;
  [[noreturn]] void throw_timeout() const;

  const Cell* sender_ = nullptr;
  Id receiver_;
  const Activity& activity_;
  Duration limit_;
  bool has_timed_out_ = false;
};

}  // namespace detail

/// What `push` returns. The message is already sent, whatever becomes of the wait.
struct [[nodiscard("co_await it, or use send")]] Push {
  detail::PushWait operator co_await() const { return {receiver, *activity, limit.length()}; }

  /// Replaces the limit on the wait.
  Push within(Delay other) const { return {receiver, activity, other}; }
  /// What `timeout_after` does to it.
  Push at_most(Delay timeout) const { return {receiver, activity, limit.under(timeout)}; }

  Id receiver;
  const detail::Activity* activity;
  WaitLimit limit;
};

}  // namespace troupe
