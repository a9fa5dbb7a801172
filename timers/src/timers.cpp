#include "troupe/timers/timers.hpp"

#include <cstdint>

namespace troupe {

void Timers::Callback::on_due() {
  struct Tick {
    ~Tick() {
      timer.end_tick();
      timer.unpin();
    }
    Callback& timer;
  };
  pin();
  begin_tick();
  const Tick tick{*this};
  call();
}

std::optional<Duration> Timers::time_until_next() {
  const Instant now = heap_.read_clock();
  const std::optional<Instant> next = heap_.next_deadline();
  if (!next) return std::nullopt;
  return *next > now ? *next - now : Duration::zero();
}

std::size_t Timers::fire_due() {
  heap_.read_clock();
  return heap_.ring_due(SIZE_MAX);
}

std::size_t Timers::wait_and_fire() {
  if (const std::optional<Instant> next = heap_.next_deadline()) heap_.clock().sleep_until(*next);
  return fire_due();
}

}  // namespace troupe
