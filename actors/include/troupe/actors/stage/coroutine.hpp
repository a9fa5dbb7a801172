#pragma once

#include <coroutine>

#include "troupe/actors/stage/stage.hpp"
#include "troupe/core/task.hpp"
#include "troupe/core/waiter.hpp"

namespace troupe::detail {

/// A coroutine that an actor owns: a handler, or a task that it started. Destroying it cancels it.
class Coroutine : public Strand, public Pooled, public Link<Extras>, public Link<Stage> {
 public:
  Coroutine(Cell& cell, const Activity& activity) : cell_(cell), activity_(activity) {}
  virtual ~Coroutine() = default;

  [[nodiscard]] Cell& cell() const { return cell_; }
  [[nodiscard]] const Activity& activity() const { return activity_; }

  /// Runs a new handler inside the present step. If it suspends, the gate closes until it is done.
  /// It knows the handler's type, so one that never suspends costs no virtual call.
  template <class Handler>
  static void begin_handler(Handler* handler) noexcept {
    here->strand = handler;
    start_or_fail(*handler);
    here->strand = nullptr;
    if (handler->has_failed_to_start_ || handler->try_conclude()) {
      delete handler;
    } else {
      handler->hold_gate();
    }
  }

  /// A null `coroutine` starts it.
  void step(std::coroutine_handle<> coroutine) noexcept final;

 protected:
  /// Runs it up to its first suspension.
  virtual void start() = 0;
  /// If it is done, passes its result or exception on and returns true.
  virtual bool try_conclude() noexcept = 0;

  bool is_cancelled_ = false;  ///< it takes no further step

 private:
  template <class Self>
  static void start_or_fail(Self& self) noexcept {
    try {
      self.start();
    } catch (...) {
      self.has_failed_to_start_ = true;
      doom(self.cell_, std::current_exception(), &self.activity_);
    }
  }

  void hold_gate() noexcept;

  bool has_failed_to_start_ = false;
  Cell& cell_;
  const Activity& activity_;
};

}  // namespace troupe::detail
