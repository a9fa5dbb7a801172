#include "slots.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "troupe/core/errors.hpp"

namespace troupe::detail {
namespace {

constexpr std::uint32_t ids_per_loan = 64;
constexpr std::size_t resting_slots = 1024;

}  // namespace

void SlotLender::publish_to(CellIndex* index) {
  const std::lock_guard lock{mutex_};
  index_ = index;
}

void SlotLender::lend(std::vector<Id>& into) {
  const std::lock_guard lock{mutex_};
  for (; resting_.size() > resting_slots; resting_.pop_front()) free_.push_back(resting_.front());
  if (!free_.empty()) {
    const auto first = free_.end() - std::min<std::ptrdiff_t>(ids_per_loan, std::ssize(free_));
    into.insert(into.end(), first, free_.end());
    free_.erase(first, free_.end());
    return;
  }
  if (next_slot_ == CellIndex::max_slots) {
    throw LimitReached(fmt::format("a shard can hold {} actors", CellIndex::max_slots));
  }
  if (next_slot_ % CellIndex::chunk_size == 0) add_chunk();
  next_slot_ += ids_per_loan;
  // Backwards, since borrowers take from the end.
  for (std::uint32_t back = 1; back <= ids_per_loan; ++back) {
    into.emplace_back(port_, next_slot_ - back, first_generation_);
  }
}

void SlotLender::add_chunk() {
  std::vector<Cell>& chunk = chunks_.emplace_back(CellIndex::chunk_size);
  for (std::uint32_t slot = next_slot_; Cell & cell : chunk) {
    cell.gate = Id{port_, slot++, first_generation_}.bits();
    cell.close();
  }
  if (index_ != nullptr) {
    index_->chunks[chunks_.size() - 1].store(chunk.data(), std::memory_order_release);
  }
}

void SlotLender::take_back(std::vector<Id>& ids, std::size_t count) {
  const auto end = ids.begin() + static_cast<std::ptrdiff_t>(count);
  const std::lock_guard lock{mutex_};
  free_.insert(free_.end(), ids.begin(), end);
  ids.erase(ids.begin(), end);
}

void SlotLender::rest(Id id) {
  const std::lock_guard lock{mutex_};
  resting_.push_back(id);
}

std::uint32_t SlotLender::slot_count() {
  const std::lock_guard lock{mutex_};
  return next_slot_;
}

std::uint32_t SlotLender::last_generation() const {
  std::uint32_t last = first_generation_;
  for (const std::vector<Cell>& chunk : chunks_) {
    for (const Cell& cell : chunk) last = std::max(last, cell.id().generation());
  }
  return last;
}

}  // namespace troupe::detail
