#include "troupe/actors/background.hpp"

#include <atomic>
#include <memory>
#include <utility>

#include "company.hpp"

namespace troupe {
namespace detail {

class BackgroundTask;

/// Shared by a task and its handles, any of which may go first.
struct TaskLink : Pooled {
  void release() noexcept {
    if (references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  BackgroundTask* task_if_home() const {
    if (port != here->port) throw Misuse("a TaskHandle works only on the shard that started it");
    return task;
  }

  BackgroundTask* task = nullptr;
  std::uint32_t port = here->port;
  std::atomic<std::uint32_t> references = 2;
};

// Its deferred work is to start it, or after `cancel` to unwind it.
class BackgroundTask final : public Coroutine, public Deferred {
 public:
  BackgroundTask(Cell& cell, Task<> task)
      : Coroutine(cell, cell.type->task), task_(std::move(task)), link_(*new TaskLink) {
    link_.task = this;
    extras_of(cell).tasks.push_back(*this);
    run_soon(*this);
  }

  ~BackgroundTask() override {
    if (!has_begun_) this_company().borrowed.stop_watching();
    link_.task = nullptr;
    link_.release();
  }

  [[nodiscard]] TaskLink& link() const { return link_; }
  void check(const TaskFrame* given) { this_company().borrowed.check(given, dangles_); }

  void cancel() {
    link_.task = nullptr;
    is_cancelled_ = true;
    run_soon(*this);
  }

 private:
  void run_deferred() noexcept override {
    if (!is_cancelled_) {
      step(nullptr);
      return;
    }
    Cell& owner = cell();
    {
      const Running running{&owner};
      delete this;
    }
    if (owner.is_closed) settle(owner);
  }

  void start() override {
    has_begun_ = true;
    this_company().borrowed.stop_watching();
    if (dangles_) throw BorrowedMemory::dangling_error();
    TaskAccess::start(task_, nullptr);
  }

  bool try_conclude() noexcept override {
    if (!TaskAccess::is_done(task_)) return false;
    if (const auto& error = TaskAccess::result(task_).error) doom(cell(), error, &activity());
    return true;
  }

  bool has_begun_ = false;
  bool dangles_ = false;
  Task<> task_;
  TaskLink& link_;
};

TaskHandle start_task(Cell& cell, Task<> task, const TaskFrame* given) {
  auto started = std::make_unique<BackgroundTask>(cell, std::move(task));
  TaskHandle handle{&started->link()};
  started->check(given);
  static_cast<void>(started.release());  // its actor owns it
  return handle;
}

}  // namespace detail

TaskHandle::TaskHandle(const TaskHandle& other) noexcept : link_(other.link_) {
  if (link_ != nullptr) link_->references.fetch_add(1, std::memory_order_relaxed);
}

TaskHandle::~TaskHandle() {
  if (link_ != nullptr) link_->release();
}

void TaskHandle::cancel() const {
  if (is_running()) link_->task->cancel();
}

bool TaskHandle::is_running() const { return link_ != nullptr && link_->task_if_home() != nullptr; }

}  // namespace troupe
