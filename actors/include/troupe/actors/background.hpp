#pragma once

#include <type_traits>
#include <utility>

#include "troupe/actors/stage/stage.hpp"
#include "troupe/core/task.hpp"

namespace troupe {

class TaskHandle;

namespace detail {

struct TaskLink;
/// `given` is the task that the caller of `start` gave, if it gave one.
TaskHandle start_task(Cell& cell, Task<> task, const TaskFrame* given);

// As a parameter, the callable lives in the frame, and so do its captures.
template <class Make>
Task<> task_made_by(Make make) {
  co_await make();
}

}  // namespace detail

/// A copyable handle to a started task, for the shard that started it. Dropping it cancels nothing.
class TaskHandle {
 public:
  TaskHandle() = default;
  TaskHandle(const TaskHandle& other) noexcept;
  TaskHandle& operator=(TaskHandle other) noexcept {
    std::swap(link_, other.link_);
    return *this;
  }
  ~TaskHandle();

  /// The task never runs again, and unwinds soon after the caller's code returns or suspends.
  void cancel() const;
  [[nodiscard]] bool is_running() const;

 private:
  friend TaskHandle detail::start_task(detail::Cell&, Task<>, const detail::TaskFrame*);
  explicit TaskHandle(detail::TaskLink* link) : link_(link) {}

  detail::TaskLink* link_ = nullptr;
};

/// Runs `work` beside the handlers of the running actor, or beside the app. It begins after the
/// caller's code returns or suspends, and is cancelled when its owner ends. If it throws, its owner
/// fails. `work` is an awaitable, or a lambda that returns one, which is kept alive meanwhile.
///
/// A task's references, pointers and views must outlive the caller. One into the caller's stack or
/// message throws `Misuse`, and one into a coroutine that ends before the task begins fails the
/// owner with it.
template <class Work>
TaskHandle start(Work work) {
  detail::Cell& owner = detail::running_actor("start()");
  const detail::TaskFrame* given = nullptr;
  if constexpr (detail::holds_task<Work>) given = frame_of(work);
  if constexpr (std::is_same_v<Work, Task<>>) {
    return detail::start_task(owner, std::move(work), given);
  } else if constexpr (Awaitable<Work>) {
    auto make = [kept = std::move(work)]() mutable { return std::move(kept); };
    return detail::start_task(owner, detail::task_made_by(std::move(make)), given);
  } else {
    return detail::start_task(owner, detail::task_made_by(std::move(work)), given);
  }
}

}  // namespace troupe
