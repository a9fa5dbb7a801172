#pragma once

#include <concepts>
#include <coroutine>
#include <string>
#include <type_traits>
#include <utility>

#include "troupe/core/future.hpp"
#include "troupe/core/task.hpp"
#include "troupe/core/waiter.hpp"

namespace troupe {
namespace detail {

[[noreturn]] void throw_timed_out(Duration limit, const std::string& waiting_for);

template <class T>
class TimeoutWait final : public TaskAwaiter<T>, private Alarm {
 public:
  TimeoutWait(Task<T>&& task, Duration limit) : TaskAwaiter<T>(std::move(task)), limit_(limit) {}

  bool await_suspend(Suspending parent) {
    strand_ = here->strand;
    if (strand_ == nullptr) throw_outside_strand();
    arm(*here->alarms, limit_);
    return TaskAwaiter<T>::await_suspend(parent);
  }

  T await_resume() {
    disarm();
    if (TaskAccess::is_done(this->task_)) return TaskAwaiter<T>::await_resume();
    const std::string waiting_for = strand_->describe_wait();
    this->destroy_task();
    throw_timed_out(limit_, waiting_for);
  }

 private:
  void ring() override { strand_->step(this->on_done()); }

  Duration limit_;
  Strand* strand_ = nullptr;
};

template <class T>
struct [[nodiscard("co_await it")]] Timed {
  TimeoutWait<T> operator co_await() { return {std::move(task), limit}; }
  friend const TaskFrame* frame_of(const Timed& timed) { return frame_of(timed.task); }
  Task<T> task;
  Duration limit;
};

template <class T>
inline constexpr bool holds_task<Timed<T>> = true;

/// A future or a push.
template <class A>
concept HasOwnLimit = requires(A awaitable, Delay limit) {
  { std::move(awaitable).at_most(limit) } -> std::same_as<A>;
};

}  // namespace detail

/// Awaits `awaitable`, or after `limit` cancels it and throws `Timeout`. Timeouts nest, and the
/// earliest wins. Directly around an ask or a push that was given no limit, `limit` takes the
/// place of the default. Code that never suspends cannot be interrupted. The awaitable is consumed,
/// as it is by `co_await`.
template <class Given, Awaitable A = std::decay_t<Given>>
auto timeout_after(Delay limit, Given&& awaitable) {
  // NOLINTNEXTLINE(bugprone-move-forwarding-reference): awaiting consumes an lvalue too
  A taken = std::move(awaitable);
  if constexpr (detail::HasOwnLimit<A>) {
    return std::move(taken).at_most(limit);
  } else {
    return detail::Timed<detail::Awaited<A>>{detail::as_task(std::move(taken)), limit.length()};
  }
}

template <class Given, Awaitable A = std::decay_t<Given>>
auto timeout_at(Instant deadline, Given&& awaitable) {
  const Instant start = now();
  return timeout_after(deadline > start ? deadline - start : Duration{},
                       std::forward<Given>(awaitable));
}

}  // namespace troupe
