#include "troupe/actors/stage/tick.hpp"

#include <fmt/format.h>

#include <chrono>

#include "company.hpp"

namespace troupe::detail {
namespace {

// A timer this short is a way of keeping oneself going, so it waits while its actor is slowed.
constexpr std::chrono::milliseconds longest_held_timer{1};

}  // namespace

/// Pins the timer from when it is posted until it is handled or discarded.
class ActorTimer::Ticket {
 public:
  static constexpr Activity activity{"", "a timer"};
  static constexpr RecordKind kind = RecordKind::event;

  explicit Ticket(ActorTimer* timer) noexcept : timer_(timer) {
    timer_->pin();
    timer_->has_ticket_out_ = true;
  }
  Ticket(Ticket&& other) noexcept
      : timer_(std::exchange(other.timer_, nullptr)), is_used_(other.is_used_) {}
  ~Ticket() {
    if (timer_ == nullptr) return;
    if (!is_used_) timer_->has_ticket_out_ = false;
    timer_->unpin();
  }

  void operator()(Cell& /*actor*/) {
    is_used_ = true;
    timer_->has_ticket_out_ = false;
    timer_->tick();
  }

 private:
  ActorTimer* timer_;
  bool is_used_ = false;
};

void ActorTimer::on_due() {
  if (this_company().phase == Phase::running) post_ticket();
}

void ActorTimer::post_ticket() {
  if (has_ticket_out_) return;
  if (cell_.is_slowed && interval() <= longest_held_timer) {
    this_company().overload.hold(*LooseRecord<Ticket>{step_type<Ticket>, cell_.id(), Ticket{this}});
  } else {
    post_step<Ticket>(cell_.id(), this);
  }
}

void ActorTimer::tick() {
  if (this_company().phase != Phase::running) return;
  if (!begin_tick()) {
    end_tick();
    return;
  }
  // With a fixed delay, a second ticket comes up once the handler is done, even if it suspends.
  if (awaits_end_of_tick()) post_ticket();
  deliver(cell_);
}

void ActorTimer::throw_not_repeatable(std::string_view message) {
  throw Misuse(
      fmt::format("this timer has fired and given its {0} away, since that cannot be copied or may "
                  "not be; set a new timer, or have the handler take a const {0}&",
                  message));
}

}  // namespace troupe::detail
