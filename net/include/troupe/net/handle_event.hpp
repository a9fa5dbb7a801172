#pragma once

#include <exception>
#include <utility>

#include "troupe/actors/stage/handler.hpp"

namespace troupe::detail {

/// Runs a handler inside a step that stood for "the next event", and blames that handler by name.
template <class A, class M>
void handle_event(Cell& cell, M&& event) {
  here->activity.store(&activity_of<A, M>, std::memory_order_relaxed);
  try {
    handle<A, M>(cell, std::forward<M>(event));
  } catch (...) {
    handler_threw(cell, activity_of<A, M>, std::current_exception(), false);
  }
}

}  // namespace troupe::detail
