// The calls that reach whichever shard this thread is running.

#include "troupe/core/context.hpp"

#include <fmt/format.h>

#include <atomic>
#include <bit>

#include "troupe/core/errors.hpp"
#include "troupe/core/log.hpp"
#include "troupe/core/shard/shard.hpp"
#include "troupe/timers/timer.hpp"

namespace troupe {
namespace detail {
namespace {

constinit Context no_shard;

}  // namespace

constinit thread_local Context* here = &no_shard;

Entered::Entered(Context* context) : former_(here) {
  here = context != nullptr ? context : &no_shard;
  shard_heap = here->alarms;
}

Entered::~Entered() {
  here = former_;
  shard_heap = here->alarms;
}

void post_slowly(Record& record) noexcept {
  if (record.target.port() - here->first_port < here->shard_count) {
    here->shard->router().route(record);
  } else {
    post_express(record);
  }
}

void post_express(Record& record) noexcept { Port::at(record.target.port()).post(record); }

std::size_t new_service_index() {
  static std::atomic<std::size_t> next = 0;
  return next++;
}

Service* find_service(std::size_t index) {
  const auto& services = shard_context("this function").shard->services_by_index_;
  return index < services.size() ? services[index] : nullptr;
}

Service& add_service(std::size_t index, std::unique_ptr<Service> service) {
  Shard& shard = *here->shard;
  if (index >= shard.services_by_index_.size()) shard.services_by_index_.resize(index + 1);
  shard.services_by_index_[index] = service.get();
  return *shard.services_.emplace_back(std::move(service));
}

void run_soon(Deferred& work) noexcept { here->shard->soon_.push_back(work); }

void run_soon(List<Deferred>& work) noexcept { here->shard->soon_.splice(work); }

void run_at_end_of_turn(Deferred& work) noexcept {
  if (!work.is_linked()) here->shard->end_of_turn_.push_back(work);
}

Driver& this_driver() { return shard_context("a function that does I/O").shard->driver(); }

Phase this_phase() { return here->shard != nullptr ? here->shard->phase() : Phase::done; }

void require_room_in_pool() {
  if (shard_context("blocking()").shard->jobs().in_flight() >= JobDesk::max_in_flight) {
    throw LimitReached(
        fmt::format("this shard already has {} jobs waiting for the pool", JobDesk::max_in_flight));
  }
}

void submit(Job& job, Allowance allowance) noexcept { here->shard->jobs().submit(job, allowance); }

void report_dead_letter(const Activity& activity) noexcept {
  static std::atomic<std::uint64_t> outside_shards = 0;
  const std::uint64_t count =
      here->shard != nullptr ? ++here->shard->counters.dead_letters : ++outside_shards;
  if (std::has_single_bit(count)) {
    log::warning("dead letter: {} for {}, which is gone ({} so far; next report at {})",
                 activity.message, activity.actor, count, 2 * count);
  }
}

}  // namespace detail

Instant now() {
  detail::AlarmHeap* alarms = detail::here->alarms;
  return alarms != nullptr ? alarms->read_clock() : real_clock().now();
}

}  // namespace troupe
