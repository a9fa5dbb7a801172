#pragma once

#include <cstddef>

#include "troupe/actors/stage/mailbox.hpp"

namespace troupe::detail {

/// Requests to build that came from actors which were themselves being built. They run depth first,
/// siblings in order, a few dozen for each time that the lane comes round.
class Nursery {
 public:
  void* reserve(std::size_t record_bytes) noexcept { return newborn_.reserve_back(record_bytes); }
  /// Call it after each build.
  void on_built() noexcept;
  void discard() noexcept { waiting_.discard(); }

 private:
  void build_some() noexcept;

  Mailbox newborn_;  // from the actor that is being built
  Mailbox waiting_;
  unsigned rounds_ = 0;
  bool is_building_ = false;
  bool is_round_queued_ = false;
};

}  // namespace troupe::detail
