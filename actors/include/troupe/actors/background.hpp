#pragma once

#include <type_traits>
#include <utility>

#include "troupe/actors/stage/stage.hpp"
#include "troupe/core/task.hpp"

namespace troupe {

class TaskHandle;

namespace detail {

struct TaskLink;
TaskHandle start_task(Cell& cell, Task<> task);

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
  friend TaskHandle detail::start_task(detail::Cell&, Task<>);
  explicit TaskHandle(detail::TaskLink* link) : link_(link) {}

  detail::TaskLink* link_ = nullptr;
};

/// Runs `work` beside the handlers of the running actor, or beside the app. It begins after the
/// caller's code returns or suspends, and is cancelled when its owner ends. If it throws, its owner
/// fails. `work` is an awaitable, or a lambda that returns one, which is kept alive meanwhile.
template <class Work>
TaskHandle start(Work work) {
  detail::Cell& owner = detail::running_actor("start()");
  if constexpr (std::is_same_v<Work, Task<>>) {
    return detail::start_task(owner, std::move(work));
  } else if constexpr (Awaitable<Work>) {
    return start([kept = std::move(work)]() mutable { return std::move(kept); });
  } else {
    return detail::start_task(owner, detail::task_made_by(std::move(work)));
  }
}

}  // namespace troupe
