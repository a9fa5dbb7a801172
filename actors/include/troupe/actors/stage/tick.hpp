#pragma once

// An actor's timers. When one falls due it posts a ticket, and whether it still fires is decided
// only when the ticket comes up. That is why a cancelled tick never arrives.

#include <type_traits>
#include <utility>

#include "troupe/actors/stage/extras.hpp"
#include "troupe/actors/stage/handler.hpp"
#include "troupe/core/copyable.hpp"

namespace troupe::detail {

class ActorTimer : public TimerState, public Pooled {
 protected:
  explicit ActorTimer(Cell& cell)
      : TimerState(*here->alarms, extras_of(cell).timers), cell_(cell) {}
  [[noreturn]] static void throw_not_repeatable(std::string_view message);

 private:
  class Ticket;
  virtual void deliver(Cell& cell) = 0;
  void on_due() final;
  void post_ticket();
  void tick();

  Cell& cell_;
  bool has_ticket_out_ = false;
};

template <class A, class M, bool is_copyable>
concept Keepable = is_copyable || ReadsInPlace<A, M> || SurelyCopyable<M>;

/// It keeps its message if it can, so that it may fire again. `is_copyable` says that the caller
/// has shown a copy to compile.
template <class A, class M, bool is_copyable>
class MessageTimer final : public ActorTimer {
 public:
  template <class Given>
  MessageTimer(Cell& cell, Given&& message)
      : ActorTimer(cell), message_(std::forward<Given>(message)) {}

 private:
  void deliver(Cell& cell) override {
    here->activity.store(&activity_of<A, M>, std::memory_order_relaxed);
    if constexpr (check_message<A, M>() && Keepable<A, M, is_copyable>) {
      handle_shared<A, M>(cell, message_);
    } else {
      is_spent_ = true;
      handle<A, M>(cell, std::move(message_));
    }
  }

  void require_repeatable() const override {
    if (is_spent_) throw_not_repeatable(type_name<M>);
  }

  bool is_spent_ = false;
  M message_;
};

}  // namespace troupe::detail
