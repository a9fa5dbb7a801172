#pragma once

#include <coroutine>
#include <exception>
#include <type_traits>
#include <utility>

#include "troupe/core/errors.hpp"
#include "troupe/core/task_promise.hpp"

namespace troupe {
namespace detail {

/// For code that runs a task other than by awaiting it.
struct TaskAccess {
  /// Runs it up to its first suspension, and returns whether it is done. If it is not, `completion`
  /// (which may be null) hears when it is. A task that finishes at once returns here, so the stack
  /// does not grow even where the compiler makes no tail calls.
  template <class T>
  static bool start(Task<T>& task, Completion* completion) {
    if (!task.frame_) throw Misuse("this Task is empty: it was moved from or already awaited");
    task.frame_.resume();
    task.frame_.promise().completion = completion;
    return task.frame_.done();
  }

  template <class T>
  static bool is_done(const Task<T>& task) {
    return task.frame_.done();
  }

  /// Null if it is empty.
  template <class T>
  static TaskFrame* frame(const Task<T>& task) {
    return task.frame_ ? &task.frame_.promise() : nullptr;
  }

  template <class T>
  static Result<T>& result(Task<T>& task) {
    return task.frame_.promise().result;
  }
};

template <class T>
class TaskOwner : public Completion {
 protected:
  explicit TaskOwner(Task<T>&& task) noexcept : task_(std::move(task)) {}
  TaskOwner(TaskOwner&&) noexcept = default;
  ~TaskOwner() = default;

  TaskFrame* frame() noexcept final { return TaskAccess::frame(task_); }
  void destroy_task() noexcept final { task_ = {}; }

  Task<T> task_;
};

/// Owns the task while it runs, so that cancelling destroys the innermost frame first.
template <class T>
class TaskAwaiter : protected TaskOwner<T> {
 public:
  explicit TaskAwaiter(Task<T>&& task) noexcept : TaskOwner<T>(std::move(task)) {}
  TaskAwaiter(const TaskAwaiter&) = delete;
  virtual ~TaskAwaiter() = default;

  static bool await_ready() noexcept { return false; }
  bool await_suspend(Suspending parent) {
    parent_ = parent.coroutine;
    this->outer = parent.frame;
    if (TaskAccess::start(this->task_, this)) return false;
    parent.frame->inner = this;
    return true;
  }
  T await_resume() { return TaskAccess::result(this->task_).take(); }

 protected:
  /// Ends the wait, and gives the coroutine to resume.
  std::coroutine_handle<> on_done() noexcept final {
    this->outer->inner = nullptr;
    return parent_;
  }

 private:
  std::coroutine_handle<> parent_;
};

}  // namespace detail

/// A coroutine that gives a `T`. It starts when awaited, once, and stays on that shard. Destroying
/// it cancels it: its frames unwind innermost first, and only destructors run. It can await
/// Troupe's awaitables alone; `from_callback` waits for anything else.
template <class T>
class [[nodiscard("a Task does nothing until it is awaited or started")]] Task {
 public:
  using promise_type = detail::TaskPromise<T>;

  Task() = default;
  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  Task& operator=(Task other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~Task() {
    if (!frame_) return;
    if (frame_.promise().inner != nullptr) detail::destroy_inner_tasks(frame_.promise());
    frame_.destroy();
  }

  detail::TaskAwaiter<T> operator co_await() noexcept {
    return detail::TaskAwaiter<T>{std::move(*this)};
  }

 private:
  friend promise_type;
  friend detail::TaskAccess;
  friend const detail::TaskFrame* frame_of(const Task& task) {
    return detail::TaskAccess::frame(task);
  }
  explicit Task(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

/// What `co_await` accepts: a `Task`, a `Future`, a sleep and so on.
template <class A>
concept Awaitable = requires(A awaitable) { awaitable.await_resume(); } ||
                    requires(A awaitable) { std::move(awaitable).operator co_await(); };

namespace detail {

template <class A>
auto awaited_type() {
  if constexpr (requires(A awaitable) { awaitable.await_resume(); }) {
    return std::type_identity<decltype(std::declval<A&>().await_resume())>{};
  } else {
    return std::type_identity<decltype(std::declval<A>().operator co_await().await_resume())>{};
  }
}

/// What awaiting an `A` gives.
template <Awaitable A>
using Awaited = std::remove_cvref_t<typename decltype(awaited_type<A>())::type>;

template <Awaitable A>
Task<Awaited<A>> as_task(A awaitable) {
  co_return co_await std::move(awaitable);
}

template <class T>
Task<T> as_task(Task<T> task) {
  return task;
}

}  // namespace detail
}  // namespace troupe
