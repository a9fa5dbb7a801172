#pragma once

#include <coroutine>
#include <exception>
#include <type_traits>
#include <utility>

#include "troupe/core/errors.hpp"
#include "troupe/core/pooled.hpp"
#include "troupe/core/result.hpp"

namespace troupe {

template <class T = void>
class Task;

namespace detail {

/// Hears that a task which had suspended is done, and says what runs next. It may destroy the task.
class Completion {
 public:
  virtual std::coroutine_handle<> on_done() noexcept = 0;

 protected:
  ~Completion() = default;
};

template <class T>
struct PromiseValue {
  template <class U = T>
  void return_value(U&& value) {
    result.value.emplace(std::forward<U>(value));
  }
  Result<T> result;
};

template <>
struct PromiseValue<void> {
  static void return_void() noexcept {}
  Result<void> result;
};

template <class T>
struct TaskPromise : PromiseValue<T> {
  struct Finish : std::suspend_always {
    static std::coroutine_handle<> await_suspend(std::coroutine_handle<TaskPromise> task) noexcept {
      Completion* completion = task.promise().completion;
      return completion != nullptr ? completion->on_done() : std::noop_coroutine();
    }
  };

  static void* operator new(std::size_t size) { return allocate_frame(size); }
  static void operator delete(void* frame, std::size_t size) noexcept {
    deallocate_frame(frame, size);
  }

  Task<T> get_return_object() noexcept {
    return Task<T>{std::coroutine_handle<TaskPromise>::from_promise(*this)};
  }
  static std::suspend_always initial_suspend() noexcept { return {}; }
  static Finish final_suspend() noexcept { return {}; }
  void unhandled_exception() noexcept { this->result.error = std::current_exception(); }

  Completion* completion = nullptr;
};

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

  template <class T>
  static Result<T>& result(Task<T>& task) {
    return task.frame_.promise().result;
  }
};

/// Owns the task while it runs, so that cancelling destroys the innermost frame first.
template <class T>
class TaskAwaiter : protected Completion {
 public:
  explicit TaskAwaiter(Task<T>&& task) noexcept : task_(std::move(task)) {}
  TaskAwaiter(const TaskAwaiter&) = delete;
  virtual ~TaskAwaiter() = default;

  static bool await_ready() noexcept { return false; }
  bool await_suspend(std::coroutine_handle<> parent) {
    parent_ = parent;
    return !TaskAccess::start(task_, this);
  }
  T await_resume() { return TaskAccess::result(task_).take(); }

 protected:
  Task<T> task_;

 private:
  std::coroutine_handle<> on_done() noexcept override { return parent_; }

  std::coroutine_handle<> parent_;
};

}  // namespace detail

/// A coroutine that gives a `T`. It starts when awaited, once, and stays on that shard. Destroying
/// it cancels it: its frames unwind innermost first, and only destructors run.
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
    if (frame_) frame_.destroy();
  }

  detail::TaskAwaiter<T> operator co_await() noexcept {
    return detail::TaskAwaiter<T>{std::move(*this)};
  }

 private:
  friend promise_type;
  friend detail::TaskAccess;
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
