#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "troupe/core/service.hpp"

namespace troupe::detail {

/// Moves the shards of a runtime through the phases of shutdown together. For any thread.
///
/// A shard reports when it is idle, and takes that back before it runs anything. So when all have
/// reported and no block is on its way, nothing is left to do in this phase.
class Shutdown {
 public:
  /// A phase, and how many have begun, since `stopping` can repeat.
  struct Round {
    Phase phase = Phase::running;
    std::uint32_t number = 0;
  };

  struct Report {
    std::uint32_t round = 0;
    std::int64_t block_balance = 0;
    bool needs_another_round = false;
    std::string held_by;  ///< empty if nothing is worth waiting for
  };

  Shutdown(std::uint32_t first_port, unsigned shards) : first_port_(first_port), reports_(shards) {}

  void begin(Instant deadline);
  /// Skips to the end. Returns what was holding it up, for each shard that had said.
  std::vector<std::string> give_up();

  [[nodiscard]] std::uint32_t round_number() const {
    return round_number_.load(std::memory_order_acquire);
  }
  [[nodiscard]] Round round() const;
  [[nodiscard]] Instant deadline() const;

  void report_idle(unsigned shard, Report report);
  void report_busy(unsigned shard);

 private:
  void enter(Phase phase);

  std::uint32_t first_port_;
  std::atomic<std::uint32_t> round_number_ = 0;
  mutable std::mutex mutex_;
  Phase phase_ = Phase::running;
  Instant deadline_ = Instant::max();
  std::vector<Report> reports_;  // that of a busy shard has round 0
};

}  // namespace troupe::detail
