#include "troupe/core/shard/port.hpp"

#include <array>
#include <bit>
#include <memory>
#include <mutex>

#include "troupe/core/log.hpp"
#include "troupe/core/platform.hpp"
#include "troupe/core/shard/host_process.hpp"
#include "troupe/core/shard/shard.hpp"

namespace troupe::detail {
namespace {

constinit std::array<Port, 1U << Id::port_bits> ports;
constinit thread_local bool is_running_job = false;

struct alignas(64) Stripe {
  std::mutex mutex;
};

std::array<Stripe, max_shards>& port_locks() {
  static auto& stripes = *new std::array<Stripe, max_shards>;
  return stripes;
}

// Guards a port's admission, driver and records.
std::mutex& mutex_of(const Port& port) {
  return port_locks()[static_cast<std::size_t>(&port - ports.data()) % max_shards].mutex;
}

// The runtime's own records are left as they are, since destroying one may close what the parent
// still uses.
void refuse_after_fork(Record& record) {
  const RecordType& type = *record.type;
  if (type.kind > RecordKind::request) return;
  static std::atomic<std::uint64_t> refusals = 0;
  if (std::has_single_bit(++refusals)) {
    log::error("a forked child cannot deliver {}: {}", type.activity.message, fork_advice);
  }
  type.discard(record);
}

}  // namespace

void execute_job(Job& job) noexcept {
  const Entered outside{nullptr};
  is_running_job = true;
  job.execute();
  is_running_job = false;
}

Port& Port::at(std::uint32_t number) { return ports[number]; }

void Port::admit(Admission admission) {
  const std::lock_guard lock{mutex_of(*this)};
  admission_ = admission;
}

void Port::renew_locks() { std::construct_at(&port_locks()); }

void Port::post(Record& record) noexcept {
  if (is_inherited_) [[unlikely]] {
    refuse_after_fork(record);
    return;
  }
  const Arrival arrival = try_append(record);
  if (arrival == Arrival::first) ring();
  // Outside the lock, since a payload's destructor may post, even once it has been moved from.
  arrival == Arrival::refused ? discard_record(record) : record.type->discard(record);
}

Port::Arrival Port::try_append(Record& record) {
  const RecordType& type = *record.type;
  const bool is_awaited = type.kind == RecordKind::control || is_running_job;
  const std::lock_guard lock{mutex_of(*this)};
  if (admission_ < (is_awaited ? Admission::shutting_down : Admission::open))
    return Arrival::refused;
  Block* block = records_.back();
  const Arrival arrival = block == nullptr ? Arrival::first : Arrival::later;
  if (block == nullptr || block->limit() - block->end < type.size) {
    block = new Block;
    block->end = block->records;
    records_.push_back(block);
    has_records_.store(true, std::memory_order_release);
  }
  type.move_to(record, block->end, Husk::kept);
  block->end += type.size;
  return arrival;
}

void Port::take_records(BlockQueue& into) {
  const std::lock_guard lock{mutex_of(*this)};
  into.splice(records_);
  has_records_.store(false, std::memory_order_relaxed);
}

// This fence and the one in `announce_sleep` make sure that the shard sees the work, or the caller
// sees that it sleeps.
void Port::ring() noexcept {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (!is_sleeping() || !is_sleeping_.exchange(false, std::memory_order_relaxed)) return;
  const std::lock_guard lock{mutex_of(*this)};
  waker_core_ = current_core();
  if (driver_ != nullptr) driver_->wake();
}

bool Port::was_woken_from_this_core() {
  const std::lock_guard lock{mutex_of(*this)};
  return waker_core_ && std::exchange(waker_core_, std::nullopt) == current_core();
}

void Port::announce_sleep() noexcept {
  is_sleeping_.store(true, std::memory_order_relaxed);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void Port::set_driver(Driver* driver) {
  const std::lock_guard lock{mutex_of(*this)};
  driver_ = driver;
}

}  // namespace troupe::detail
