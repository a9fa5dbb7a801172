#include "troupe/core/sleep.hpp"

#include <utility>

#include "troupe/core/record.hpp"

namespace troupe::detail {

// The ticket and the wait point at each other, since either may be destroyed first.
class YieldWait::Ticket {
 public:
  explicit Ticket(YieldWait& waiter) : wait(&waiter) { wait->ticket_ = this; }
  Ticket(Ticket&& other) noexcept : wait(std::exchange(other.wait, nullptr)) {
    if (wait != nullptr) wait->ticket_ = this;
  }
  ~Ticket() {
    if (wait != nullptr) wait->ticket_ = nullptr;
  }

  void operator()() const {
    if (wait != nullptr) wait->resume();
  }

  YieldWait* wait;
};

YieldWait::~YieldWait() {
  if (ticket_ != nullptr) ticket_->wait = nullptr;
}

void YieldWait::await_suspend(Suspending coroutine) {
  suspend(coroutine);
  post_call(port_id(here->port), Ticket{*this});
}

}  // namespace troupe::detail
