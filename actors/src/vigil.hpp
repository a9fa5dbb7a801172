#pragma once

#include <exception>
#include <memory>

#include "troupe/core/id.hpp"

namespace troupe::detail {

/// Waits on this shard for the end of an actor on any shard. Destroying it calls that off.
class Vigil {
 public:
  Vigil(const Vigil&) = delete;

  [[nodiscard]] Id target() const { return target_; }

 protected:
  /// `reports_errors` is as in `Watcher`.
  Vigil(Id target, bool reports_errors);
  ~Vigil();

  /// The loop calls it, after all that the target sent to this shard. It may destroy the vigil.
  virtual void on_target_ended(std::exception_ptr error) noexcept = 0;

 private:
  class Lookout;

  Id target_;
  std::shared_ptr<Lookout> lookout_;
};

}  // namespace troupe::detail
