#pragma once

// What shards take from outside, besides a clock and a driver. Simulation supplies its own of each.

#include <cstddef>
#include <memory>
#include <span>

#include "troupe/core/blocking.hpp"
#include "troupe/core/resident.hpp"
#include "troupe/core/shard/block.hpp"

namespace troupe::detail {

/// Carries blocks between the shards of one runtime, in order for each pair. Only shard `from`
/// sends and only shard `to` receives. When destroyed it discards what it still holds.
class Exchange {
 public:
  virtual ~Exchange() = default;
  virtual void send(unsigned from, unsigned to, Block* block) = 0;
  /// After a sequentially consistent fence, it misses nothing that was sent before an earlier one.
  virtual std::size_t receive(unsigned to, std::span<Block*> blocks) = 0;
};

/// Runs jobs away from the shards. Each shard submits and collects for itself.
class Pool {
 public:
  virtual ~Pool() = default;
  /// Calls `execute_job` on each, and then rings its port.
  virtual void submit(unsigned shard, Allowance allowance, std::span<Job*> jobs) = 0;
  /// Gives executed jobs back, with the same promise as `Exchange::receive`.
  virtual std::size_t collect(unsigned shard, std::span<Job*> jobs) = 0;
};

std::unique_ptr<Exchange> make_queue_exchange(unsigned shards);
std::unique_ptr<Pool> make_thread_pool(unsigned shards, unsigned max_threads);

/// Runs `job` as a pool thread does: outside any shard, and able to send during shutdown.
void execute_job(Job& job) noexcept;

}  // namespace troupe::detail
