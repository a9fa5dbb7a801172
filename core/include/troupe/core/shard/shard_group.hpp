#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "troupe/core/shard/parts.hpp"
#include "troupe/core/shard/shutdown.hpp"

namespace troupe::detail {

/// What the shards of one runtime share. It outlives them, and holds a range of ports meanwhile.
class ShardGroup {
 public:
  /// Generations start at a multiple of this, so that their low bits are the same in every run.
  static constexpr std::uint32_t generation_stride = 1024;

  ShardGroup(unsigned shards, std::unique_ptr<Exchange> exchange, std::unique_ptr<Pool> pool);
  ~ShardGroup();

  /// Visits the ports of all runtimes in the process.
  static void for_each_port(const std::function<void(std::uint32_t)>& visit);

  [[nodiscard]] unsigned size() const { return size_; }
  [[nodiscard]] std::uint32_t first_port() const { return first_port_; }
  [[nodiscard]] Exchange& exchange() const { return *exchange_; }
  [[nodiscard]] Pool& pool() const { return *pool_; }
  Shutdown& shutdown() { return shutdown_; }

  /// Later than that of any id which an earlier holder of these ports gave out.
  [[nodiscard]] std::uint32_t first_generation() const { return first_generation_; }
  /// Counted from the start of the runtime that holds its port, so that it repeats in a replay.
  static std::uint32_t shown_generation(Id id);
  void note_generation_used(std::uint32_t generation);

 private:
  unsigned size_;
  std::uint32_t first_generation_ = 0;
  std::uint32_t first_port_;
  std::uint32_t last_generation_ = first_generation_;
  std::unique_ptr<Exchange> exchange_;
  std::unique_ptr<Pool> pool_;
  Shutdown shutdown_;
};

}  // namespace troupe::detail
