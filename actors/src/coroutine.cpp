#include "troupe/actors/stage/coroutine.hpp"

#include <utility>

#include "company.hpp"

namespace troupe::detail {

void Coroutine::begin_handler(Coroutine* handler) noexcept {
  here->strand = handler;
  handler->start_or_fail();
  here->strand = nullptr;
  Cell& cell = handler->cell_;
  if (handler->has_failed_to_start_ || handler->try_conclude()) {
    delete handler;
    return;
  }
  cell.close();
  extras_of(cell).handler = handler;
  this_company().suspended_handlers.push_back(*handler);
}

void Coroutine::start_or_fail() noexcept {
  try {
    start();
  } catch (...) {
    has_failed_to_start_ = true;
    doom(cell_, std::current_exception(), &activity_);
  }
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
    start_or_fail();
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
