#pragma once

#include "troupe/actors/lifecycle.hpp"
#include "troupe/actors/stage/handler.hpp"

namespace troupe::detail {

using StoppedHandler = void (*)(Cell&, Stopped&&);

template <class A>
void handle_stopped(Cell& cell, Stopped&& stopped) {
  here->activity.store(&activity_of<A, Stopped>, std::memory_order_relaxed);
  handle<A, Stopped>(cell, std::move(stopped));
}

void begin_watch(Cell& watcher, Id target, StoppedHandler handler);
void end_watch(const Cell& watcher, Id target);

}  // namespace troupe::detail
