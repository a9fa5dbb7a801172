#pragma once

#include <span>
#include <string_view>

#include "troupe/core/record.hpp"
#include "troupe/core/service.hpp"

namespace troupe::detail {

/// What can be overloaded besides an actor: the lane to each shard, and the pool.
inline constexpr unsigned pool_bottleneck = max_shards;

/// The layer that records are addressed to. A shard has one, which outlives its services.
class Resident : public Service {
 public:
  /// Sees each record that is posted to a diverted lane, and returns whether it has taken it.
  virtual bool intercept(Record& record) noexcept = 0;
  /// The running code has added to a bottleneck that is congested.
  virtual void on_congestion(unsigned bottleneck) noexcept = 0;
  virtual void on_relief(unsigned bottleneck) noexcept = 0;
  /// Called in a child that the running code has forked, which must not return to the loop.
  virtual void on_forked() noexcept = 0;
  /// Called while `Context::reports_frees` is set.
  virtual void on_freed(std::span<const std::byte> memory) noexcept = 0;
  /// The type name of the actor whose code is running, if any.
  [[nodiscard]] virtual std::string_view running_name() const noexcept = 0;
};

/// Counts a message that nobody will get, and logs it at a bounded rate. For any thread.
void report_dead_letter(const Activity& activity) noexcept;

}  // namespace troupe::detail
