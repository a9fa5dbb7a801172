#include "troupe/core/task_frame.hpp"

namespace troupe::detail {

void destroy_inner_tasks(TaskFrame& root) noexcept {
  TaskFrame* frame = &root;
  while (root.inner != nullptr) {
    Completion* owner = frame->inner;
    if (owner == nullptr) {
      frame = frame->completion->outer;
    } else if (TaskFrame* task = owner->frame(); task != nullptr && task->inner != nullptr) {
      owner->outer = std::exchange(frame, task);
    } else {
      frame->inner = owner->next;
      owner->destroy_task();
    }
  }
}

}  // namespace troupe::detail
