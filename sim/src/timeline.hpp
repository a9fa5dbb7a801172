#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "troupe/core/random.hpp"
#include "troupe/sim/trace.hpp"
#include "troupe/timers/clock.hpp"

namespace troupe::detail {

/// Virtual time, what is due to happen in it outside the shards, and the dice that decide when.
class Timeline final : public Clock {
 public:
  Timeline(std::uint64_t seed, sim::Trace* into) : random(seed), trace(into) {}

  /// For the simulated program. A reading takes time, so that a loop which watches the clock ends.
  Instant now() override { return time_ = saturating_add(time_, Duration{25}); }
  void sleep_until(Instant instant) override { time_ = std::max(time_, instant); }

  [[nodiscard]] Instant time() const { return time_; }
  [[nodiscard]] Instant after(Duration delay) const { return saturating_add(time_, delay); }

  /// Events of one instant happen in the order scheduled. One at `Instant::max()` never does.
  void schedule(Instant at, std::function<void()> happen);
  /// `Instant::max()` if there is none.
  [[nodiscard]] Instant next_event() const {
    return events_.empty() ? Instant::max() : events_.front().at;
  }
  void run_due_events();

  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) {
    if (trace != nullptr) trace->add_note(time_, fmt::format(format, std::forward<Args>(args)...));
  }

  Random random;
  sim::Trace* const trace;

 private:
  struct Event {
    Instant at;
    std::uint64_t order;
    std::function<void()> happen;
  };
  static bool is_later(const Event& one, const Event& other) {
    return one.at != other.at ? one.at > other.at : one.order > other.order;
  }

  Instant time_{};
  std::vector<Event> events_;  // a heap
  std::uint64_t next_order_ = 0;
};

}  // namespace troupe::detail
