#include "troupe/actors/stage/coroutine.hpp"

#include <utility>

#include "company.hpp"

namespace troupe::detail {

void Coroutine::hold_gate() noexcept {
  cell_.close();
  extras_of(cell_).handler = this;
  this_company().suspended_handlers.push_back(*this);
}

void Coroutine::step(std::coroutine_handle<> coroutine) noexcept {
  Cell& cell = cell_;
  if (cell.is_doomed || is_cancelled_) return;
  Context& context = *here;
  context.activity.store(&activity_, std::memory_order_relaxed);
  this_stage().running = &cell;
  context.strand = this;
  if (coroutine) {
    coroutine.resume();
  } else {
    start_or_fail(*this);
  }
  context.strand = nullptr;
  if (has_failed_to_start_ || try_conclude()) {
    if (cell.extras->handler == this) cell.extras->handler = nullptr;
    delete this;
  }
  this_stage().running = nullptr;
  if (cell.is_closed) settle(cell);
  context.activity.store(nullptr, std::memory_order_relaxed);
}

void cancel_handler(Cell& cell) noexcept {
  const Running running{&cell};
  delete std::exchange(cell.extras->handler, nullptr);
}

}  // namespace troupe::detail
