#include "timeline.hpp"

#include <algorithm>
#include <utility>

namespace troupe::detail {

void Timeline::schedule(Instant at, std::function<void()> happen) {
  if (at == Instant::max()) return;
  events_.push_back({at, next_order_++, std::move(happen)});
  std::ranges::push_heap(events_, is_later);
}

void Timeline::run_due_events() {
  while (!events_.empty() && events_.front().at <= time_) {
    std::ranges::pop_heap(events_, is_later);
    const std::function<void()> happen = std::move(events_.back().happen);
    events_.pop_back();
    happen();
  }
}

}  // namespace troupe::detail
