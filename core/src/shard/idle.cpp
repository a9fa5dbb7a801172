// How a shard with a thread of its own waits between turns.

#include <algorithm>
#include <chrono>
#include <thread>

#include "troupe/core/platform.hpp"
#include "troupe/core/shard/shard.hpp"
#include "troupe/core/shard/watchdog.hpp"

namespace troupe::detail {
namespace {

constexpr std::chrono::microseconds spin_length{50};
// After I/O, more is likely, so a spinning shard asks the kernel continuously.
constexpr std::chrono::microseconds io_afterglow{200};
constexpr std::chrono::microseconds least_time_between_moves{5000};
constexpr std::chrono::microseconds longest_useful_yield{500};
// Where shards share cores, a receiver is seldom running, so fewer and fuller blocks serve it
// better.
constexpr std::chrono::microseconds shared_core_turn_length{500};
constexpr int yields_before_sleep = 4;
constexpr std::size_t batch_after_sleep = 4;

}  // namespace

void Shard::run(bool may_spin) {
  const Entered entered{&context_};
  context_.stack_top = __builtin_frame_address(0);
  while (phase() != Phase::done) {
    turn(may_spin ? turn_length : shared_core_turn_length);
    if (has_work()) continue;
    report_idle();
    port_.set_hungry(may_spin);
    if (!expects_traffic_ || !(may_spin ? spin() : give_way())) {
      sleep();
      if (may_spin && expects_traffic_) avoid_sharing_a_core();
    }
    port_.set_hungry(false);
  }
}

bool Shard::spin() {
  constexpr int looks_per_clock_reading = 8;
  const Instant end = alarms_.last_reading() + spin_length;
  for (Instant now = alarms_.last_reading(); now < end; now = alarms_.read_clock()) {
    const bool expects_io = now < last_io_ + io_afterglow;
    if (expects_io || now >= next_poll_) poll();
    for (int look = expects_io ? 1 : looks_per_clock_reading; look > 0; --look) {
      gather();
      if (has_work()) return true;
    }
  }
  return false;
}

// With more shards than cores, letting the others run is much cheaper than sleeping and being
// woken, unless one of them then keeps the core for a whole time slice.
bool Shard::give_way() {
  for (int left = yields_before_sleep; left > 0 && alarms_.last_reading() >= next_yield_; --left) {
    const Instant before = alarms_.last_reading();
    std::this_thread::yield();
    const Duration away = alarms_.read_clock() - before;
    if (away > longest_useful_yield) next_yield_ = alarms_.last_reading() + (10 * away);
    if (alarms_.last_reading() >= next_poll_) poll();
    gather();
    if (has_work()) return true;
  }
  return false;
}

// The system may wake a thread on its waker's core although another is idle, and keep doing so.
// Each of the two would then spin while the other waits for the core.
void Shard::avoid_sharing_a_core() {
  if (alarms_.last_reading() < next_move_ || !port_.was_woken_from_this_core()) return;
  next_move_ = alarms_.last_reading() + least_time_between_moves;
  leave_current_core();
}

void Shard::sleep() {
  const std::optional<Instant> alarm = alarms_.next_deadline();
  const Instant start = alarms_.read_clock();
  next_pool_visit_ = start;
  port_.announce_sleep();
  gather();
  if (!has_work() && phase() != Phase::done) {
    ++counters.sleeps;
    router_.release_spare_memory();
    std::optional<Duration> timeout;
    if (alarm && *alarm != Instant::max()) timeout = std::max(*alarm, start) - start;
    has_events_ = driver_->wait(timeout);
    const Instant now = alarms_.read_clock();
    next_poll_ = now + poll_interval;
    expects_traffic_ = now - start < 4 * spin_length && !alarms_.may_be_due();
    batch_ = std::min(batch_, batch_after_sleep);
  }
  port_.announce_waking();
  if (watchdog != nullptr) watchdog->on_waking();
  gather();
}

}  // namespace troupe::detail
