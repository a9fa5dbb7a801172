// How a shard runs the records that are for it.

#include <array>
#include <span>

#include "troupe/core/shard/router.hpp"

namespace troupe::detail {

void Router::receive() {
  if (!inbound_.empty() || outboxes_.size() == 1) return;
  std::array<Block*, 8> blocks;
  const std::size_t count = exchange_.receive(self_, blocks);
  may_have_more_inbound_ = count == blocks.size();
  if (count == 0) return;
  for (Block* block : std::span{blocks}.first(count)) inbound_.push_back(block);
  block_balance_ -= static_cast<std::int64_t>(count);
  enter_inbound_block();
}

// Inbound records wait while the local ones that earlier inbound records caused are worked off.
// That passes this shard's backlog on to its senders, rather than letting it grow.
std::size_t Router::run(std::size_t limit) {
  std::size_t count = 0;
  if (!inbound_.empty() && local_blocks_before_inbound_ == 0) {
    while (count < limit && !inbound_.empty()) count += run_inbound(limit - count);
    local_blocks_before_inbound_ = local_blocks_ - 1;
  }
  return count + run_local(limit);
}

// Stops at the end of `block`, or where this shard's own lane is being filled.
std::size_t Router::run_records(std::byte*& reader, const Block& block, std::size_t limit) {
  Context& context = context_;
  const Lane& own_lane = context.lanes[self_];
  Resident* resident = context.resident;
  RecordObserver* observer = observer_;
  std::byte* next = reader;
  std::size_t count = 0;
  context.running_block = &block;
  for (; count < limit && next != block.end && next != own_lane.cursor; ++count) {
    Record& record = record_at(next);
    if (observer != nullptr) [[unlikely]] {
      observer->on_record(record);
    }
    context.activity.store(&record.type->activity, std::memory_order_relaxed);
    next = record.type->run(record, resident);
  }
  context.activity.store(nullptr, std::memory_order_relaxed);
  context.running_block = nullptr;
  reader = next;
  return count;
}

std::size_t Router::run_local(std::size_t limit) {
  std::size_t count = 0;
  while (count < limit && has_local_work()) {
    count += run_records(local_reader_, *local_.front(), limit - count);
    if (local_reader_ == local_.front()->end) leave_local_block();
  }
  return count;
}

void Router::leave_local_block() {
  recycle(local_.pop_front());
  local_reader_ = local_.front()->records;
  --local_blocks_;
  if (local_blocks_before_inbound_ > 0) --local_blocks_before_inbound_;
}

std::size_t Router::run_inbound(std::size_t limit) {
  Block* block = inbound_.front();
  const std::size_t count = run_records(inbound_reader_, *block, limit);
  if (inbound_reader_ == block->end) {
    acknowledge(inbound_.pop_front());
    if (!inbound_.empty()) {
      enter_inbound_block();
    } else if (may_have_more_inbound_) {
      // Otherwise the turn would end here, and send blocks that are nearly empty.
      receive();
    }
  }
  return count;
}

void Router::enter_inbound_block() {
  inbound_.front()->prefetch_records();
  inbound_reader_ = inbound_.front()->records;
}

std::size_t Router::run_all(BlockQueue& blocks) {
  std::size_t count = 0;
  while (!blocks.empty()) {
    std::byte* reader = blocks.front()->records;
    count += run_records(reader, *blocks.front(), SIZE_MAX);
    recycle(blocks.pop_front());
  }
  return count;
}

}  // namespace troupe::detail
