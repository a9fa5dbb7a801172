#pragma once

// What a task's frame holds whatever the type of its result, and what it may await.

#include <coroutine>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace troupe::detail {

struct TaskFrame;

/// Owns a task that has suspended.
class Completion {
 public:
  /// Hears that the task is done, and says what runs next. It may destroy the task.
  virtual std::coroutine_handle<> on_done() noexcept = 0;
  /// Null if it no longer has a task.
  virtual TaskFrame* frame() noexcept = 0;
  virtual void destroy_task() noexcept = 0;

  TaskFrame* outer = nullptr;  ///< the frame that waits for it
  Completion* next = nullptr;  ///< another that the same frame waits for

 protected:
  ~Completion() = default;
};

/// What the parameters of a task that has yet to begin refer to, for `start` to check.
struct Borrowed {
  std::span<const void* const> referents;  ///< one for each parameter, or null
  std::uint32_t task_parameters =
      0;  ///< a bit for each referent that is another task's `TaskFrame`
  const void* frame_to_search = nullptr;  ///< set if it refers to a lambda that is not listed
};

struct TaskFrame {
  Completion* completion = nullptr;
  Completion* inner = nullptr;  ///< the first of the tasks that it is suspended in
  Borrowed (*list_borrowed)(const TaskFrame&) = nullptr;
};

/// Whether a `T` owns a task that has yet to begin, which `frame_of` then gives.
template <class T>
inline constexpr bool holds_task = false;

/// Destroys the tasks that `root` is suspended in, innermost first. It takes the same stack at any
/// depth.
void destroy_inner_tasks(TaskFrame& root) noexcept;

/// The parameter of every `await_suspend` of Troupe's: a `Task` that is about to suspend.
struct Suspending {
  template <class Promise>
  Suspending(std::coroutine_handle<Promise> task) noexcept : coroutine(task) {
    constexpr bool is_task = std::is_base_of_v<TaskFrame, Promise>;
    static_assert(is_task, "only a troupe::Task can await this; give that task to troupe::start");
    if constexpr (is_task) frame = std::addressof(task.promise());
  }

  std::coroutine_handle<> coroutine;
  TaskFrame* frame = nullptr;
};

template <class Result, class Awaiter>
void takes_suspending(Result (Awaiter::*)(Suspending));

template <class Awaiter>
concept OwnAwaiter = requires { takes_suspending(&std::remove_cvref_t<Awaiter>::await_suspend); };

/// One that resumes its coroutine on the same shard, and withdraws when that is cancelled.
template <class A>
concept OwnAwaitable = OwnAwaiter<A> || OwnAwaiter<decltype(std::declval<A>().operator co_await())>;

template <class A>
concept OwnByFreeOperator = OwnAwaiter<decltype(operator co_await(std::declval<A>()))>;

}  // namespace troupe::detail
