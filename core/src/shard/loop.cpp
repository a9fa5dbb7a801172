// A shard's turns.

#include <algorithm>
#include <chrono>
#include <utility>

#include "troupe/core/shard/host_process.hpp"
#include "troupe/core/shard/shard.hpp"

namespace troupe::detail {
namespace {

constexpr std::chrono::microseconds port_rest{5};
constexpr std::chrono::microseconds longest_flush_interval{5000};

// The clock is read once a batch. Batches shrink when handlers are slow.
constexpr std::size_t max_batch = 128;
constexpr std::size_t max_alarms_per_turn = 256;

}  // namespace

bool Shard::step(std::size_t batch) {
  const Entered entered{&context_};
  context_.stack_top = __builtin_frame_address(0);
  batch_ = batch;
  next_poll_ = next_port_visit_ = next_pool_visit_ = next_forced_flush_ = alarms_.read_clock();
  gather();
  if (turn(Duration::zero()) || has_work()) return true;
  report_idle();
  return has_work();
}

bool Shard::turn(Duration length) {
  ++counters.turns;
  std::size_t done = round_.number != group_.shutdown().round_number() ? 1 : 0;
  follow_shutdown();
  if (phase() == Phase::done) return done != 0;

  Instant now = alarms_.last_reading();
  Instant end = now + length;
  if (now >= next_poll_ || driver_->has_completions()) poll();
  if (std::exchange(has_events_, false)) {
    done += driver_->dispatch();
    last_io_ = now;
    // What was read gets as long as reading it took, or busy sockets would starve their own actors.
    now = alarms_.read_clock();
    if (length > Duration::zero()) end = now + std::max(length, now - last_io_);
  }
  if (alarms_.may_be_due()) done += alarms_.ring_due(max_alarms_per_turn);

  while (true) {
    done += run_batch();
    if (!router_.has_work() && soon_.empty()) break;
    router_.flush_to_hungry_shards();
    const Instant before = std::exchange(now, alarms_.read_clock());
    adapt_batch(now - before);
    if (now >= end) break;
    gather();
  }
  done += flush();
  gather();
  return done != 0;
}

std::size_t Shard::run_batch() {
  require_own_process(context_);
  progress_.store(progress() + 1, std::memory_order_relaxed);
  context_.activity.store(nullptr, std::memory_order_relaxed);
  std::size_t records = 0;
  if (alarms_.last_reading() >= next_port_visit_ && port_.has_records()) {
    BlockQueue blocks;
    port_.take_records(blocks);
    records += router_.run_all(blocks);
    // A thread that streams messages gets on far better if it is left alone with the lock a while.
    if (records > 1) next_port_visit_ = alarms_.last_reading() + port_rest;
  }
  std::size_t others = jobs_.has_work() ? jobs_.finish_jobs() : 0;
  // Likewise a worker that streams results, with the queue's cache lines.
  if (others > 0 && others < JobDesk::batch && jobs_.in_flight() > JobDesk::batch) {
    next_pool_visit_ = alarms_.last_reading() + port_rest;
  }
  for (std::size_t left = batch_; left > 0 && !soon_.empty(); --left, ++others) {
    soon_.pop_front()->run_deferred();
  }
  records += router_.run(batch_);
  counters.records += records;
  return records + others;
}

void Shard::adapt_batch(Duration last_batch) {
  if (last_batch > turn_length) {
    batch_ = std::max<std::size_t>(1, batch_ / 4);
  } else if (last_batch < turn_length / 2) {
    batch_ = std::min(max_batch, batch_ * 2);
  }
}

void Shard::poll() {
  next_poll_ = alarms_.last_reading() + poll_interval;
  if (!has_events_ && (driver_->is_watching() || driver_->has_completions())) {
    has_events_ = driver_->wait(Duration::zero());
  }
}

// A send costs the same whatever its size. So while records wait, sockets gather output for as long
// as it took to flush them last time.
std::size_t Shard::flush() {
  require_own_process(context_);
  router_.flush();
  jobs_.flush();
  const Instant start = alarms_.read_clock();
  if (end_of_turn_.empty() || (router_.has_work() && start < next_forced_flush_)) return 0;
  List<Deferred> due;
  due.splice(end_of_turn_);
  while (Deferred* work = due.pop_front()) work->run_deferred();
  router_.flush();
  jobs_.flush();
  const Instant end = alarms_.read_clock();
  next_forced_flush_ = end + std::min<Duration>(end - start, longest_flush_interval);
  return 1;
}

void Shard::gather() {
  router_.receive();
  if (alarms_.last_reading() >= next_pool_visit_) jobs_.receive();
}

bool Shard::has_work() const {
  return router_.has_work() || jobs_.has_work() || !soon_.empty() || !end_of_turn_.empty() ||
         port_.has_records() || has_events_ || driver_->has_completions() || alarms_.may_be_due() ||
         round_.number != group_.shutdown().round_number();
}

}  // namespace troupe::detail
