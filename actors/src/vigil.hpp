#pragma once

#include <cstdint>
#include <exception>
#include <memory>

#include "troupe/core/id.hpp"

namespace troupe::detail {

enum class Milestone : std::uint8_t { start, end };

/// Waits on this shard for the start or end of an actor on any shard. Destroying it calls that off.
class Vigil {
 public:
  Vigil(const Vigil&) = delete;

  [[nodiscard]] Id target() const { return target_; }

 protected:
  /// `reports_errors` is as in `Watcher`.
  Vigil(Id target, bool reports_errors, Milestone until = Milestone::end);
  ~Vigil();

  /// The loop calls it, after all that the target sent to this shard. It may destroy the vigil.
  virtual void on_target_ended(std::exception_ptr error) noexcept = 0;
  /// Comes in place of that, to a vigil that waits for the start.
  virtual void on_target_started() noexcept {}

 private:
  class Lookout;

  Id target_;
  std::shared_ptr<Lookout> lookout_;
};

}  // namespace troupe::detail
