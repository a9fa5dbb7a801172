#pragma once

#include <coroutine>
#include <string>
#include <string_view>

#include "troupe/core/context.hpp"
#include "troupe/core/service.hpp"
#include "troupe/core/task_frame.hpp"

namespace troupe::detail {

class Waiter;

/// The root of a chain of coroutines: a handler or a started task. It stays on one shard.
class Strand {
 public:
  /// Resumes one of its coroutines, in the context that the strand belongs to.
  virtual void step(std::coroutine_handle<> coroutine) noexcept = 0;

  /// What it is suspended in; several things under `when_all`.
  [[nodiscard]] const List<Waiter, Strand>& waits() const { return waits_; }
  /// In words that fit "waiting for ...".
  [[nodiscard]] std::string describe_wait() const;

 protected:
  Strand() = default;
  ~Strand() = default;

 private:
  friend Waiter;
  List<Waiter, Strand> waits_;
};

[[noreturn]] void throw_outside_strand();

/// The base of each awaiter that really suspends. A coroutine is cancelled by destroying its frame,
/// so an awaiter's destructor must withdraw it from whatever would wake it.
class Waiter : public Deferred, public Link<Strand> {
 public:
  /// In words that fit "waiting for ...".
  [[nodiscard]] virtual std::string describe() const = 0;
  /// Whether shutdown should wait for this to end. Messages and pool jobs are waited for anyway.
  [[nodiscard]] virtual bool holds_shutdown(Instant /*deadline*/) const { return false; }

  /// Resumes the coroutine soon. Safe anywhere on the shard.
  void wake() noexcept { run_soon(*this); }

  /// Resumes it at once, which may destroy this waiter. Only for code that the loop calls directly:
  /// a posted call, an alarm, a deferred or a driver's completion.
  void resume() noexcept {
    Link<Deferred>::unlink();
    Link<Strand>::unlink();
    strand_->step(coroutine_);
  }

 protected:
  Waiter() = default;
  ~Waiter() = default;

  /// Call it first in `await_suspend`.
  void suspend(Suspending task) {
    strand_ = here->strand;
    if (strand_ == nullptr) [[unlikely]] {
      throw_outside_strand();
    }
    coroutine_ = task.coroutine;
    strand_->waits_.push_back(*this);
  }

  [[nodiscard]] Strand& strand() const { return *strand_; }

 private:
  void run_deferred() noexcept override { resume(); }

  Strand* strand_ = nullptr;
  std::coroutine_handle<> coroutine_;
};

/// Lets coroutines of one shard wait until told. Destroying it leaves them waiting.
class WaitQueue {
 public:
  class Wait final : public Waiter {
   public:
    Wait(WaitQueue& queue, std::string_view what, bool is_io)
        : queue_(queue), what_(what), is_io_(is_io) {}

    static bool await_ready() noexcept { return false; }
    void await_suspend(Suspending coroutine) {
      suspend(coroutine);
      queue_.waiters_.push_back(*this);
    }
    static void await_resume() noexcept {}

   private:
    [[nodiscard]] std::string describe() const override { return std::string{what_}; }
    [[nodiscard]] bool holds_shutdown(Instant) const override { return is_io_; }

    WaitQueue& queue_;
    std::string_view what_;
    bool is_io_;
  };

  /// `what` must outlive the wait.
  [[nodiscard]] Wait wait(std::string_view what) { return {*this, what, false}; }
  /// As `wait`, but shutdown waits for a handler that is suspended here.
  [[nodiscard]] Wait wait_for_io(std::string_view what) { return {*this, what, true}; }

  void notify_all() noexcept {
    if (has_waiters()) run_soon(waiters_);
  }
  [[nodiscard]] bool has_waiters() const { return !waiters_.empty(); }

 private:
  List<Deferred> waiters_;
};

}  // namespace troupe::detail
