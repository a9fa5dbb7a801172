#include "troupe/core/shard/port.hpp"

#include <array>
#include <mutex>

#include "troupe/core/platform.hpp"
#include "troupe/core/shard/shard.hpp"

namespace troupe::detail {
namespace {

constinit std::array<Port, 1U << Id::port_bits> ports;
constinit thread_local bool is_running_job = false;

// Guards a port's admission, driver and records.
std::mutex& mutex_of(const Port& port) {
  struct alignas(64) Stripe {
    std::mutex mutex;
  };
  static auto& stripes = *new std::array<Stripe, max_shards>;
  return stripes[static_cast<std::size_t>(&port - ports.data()) % max_shards].mutex;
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

void Port::post(Record& record) noexcept {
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
