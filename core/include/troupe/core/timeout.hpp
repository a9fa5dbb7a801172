#pragma once

#include <coroutine>
#include <string>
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

  bool await_suspend(std::coroutine_handle<> parent) {
    strand_ = here->strand;
    if (strand_ == nullptr) throw_outside_strand();
    parent_ = parent;
    arm(*here->alarms, limit_);
    return TaskAwaiter<T>::await_suspend(parent);
  }

  T await_resume() {
    disarm();
    if (TaskAccess::is_done(this->task_)) return TaskAwaiter<T>::await_resume();
    const std::string waiting_for = strand_->describe_wait();
    this->task_ = {};
    throw_timed_out(limit_, waiting_for);
  }

 private:
  void ring() override { strand_->step(parent_); }

  Duration limit_;
  Strand* strand_ = nullptr;
  std::coroutine_handle<> parent_;
};

template <class T>
struct [[nodiscard("co_await it")]] Timed {
  TimeoutWait<T> operator co_await() { return {std::move(task), limit}; }
  Task<T> task;
  Duration limit;
};

}  // namespace detail

/// Awaits `awaitable`, or after `limit` cancels it and throws `Timeout`. Timeouts nest, and the
/// earliest wins. Code that never suspends cannot be interrupted.
template <Awaitable A>
detail::Timed<detail::Awaited<A>> timeout_after(Delay limit, A awaitable) {
  return {detail::as_task(std::move(awaitable)), limit.length()};
}

/// Directly around a future, `limit` takes the place of the future's own.
template <class T>
Future<T> timeout_after(Delay limit, Future<T> future) {
  return std::move(future).within(limit);
}

template <Awaitable A>
auto timeout_at(Instant deadline, A awaitable) {
  const Instant start = now();
  return timeout_after(deadline > start ? deadline - start : Duration{}, std::move(awaitable));
}

}  // namespace troupe
