#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "troupe/actors/stage/cell.hpp"

namespace troupe::detail {

/// Owns one shard's cells, and lends their ids to any shard, a batch at a time. A lent id's cell is
/// vacant and already bears that id, so a message that overtakes the construction can wait in it.
class SlotLender {
 public:
  SlotLender(std::uint32_t port, std::uint32_t first_generation)
      : port_(port), first_generation_(first_generation) {}

  /// Where to publish chunks, for as long as the shard exists.
  void publish_to(CellIndex* index);
  /// Appends at least one id, or throws `LimitReached`.
  void lend(std::vector<Id>& into);
  /// Takes back the first `count` of `ids`.
  void take_back(std::vector<Id>& ids, std::size_t count);
  /// Takes back an id that is not to be lent again soon, so that no slot's generation races ahead.
  void rest(Id id);

  /// Every slot in use is below this.
  [[nodiscard]] std::uint32_t slot_count();
  /// For when no shard runs any more.
  [[nodiscard]] std::uint32_t last_generation() const;

 private:
  void add_chunk();

  std::uint32_t port_;
  std::uint32_t first_generation_;
  std::mutex mutex_;
  CellIndex* index_ = nullptr;
  std::vector<std::vector<Cell>> chunks_;
  std::uint32_t next_slot_ = 0;
  std::vector<Id> free_;
  std::deque<Id> resting_;
};

}  // namespace troupe::detail
