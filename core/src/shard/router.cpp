// How a shard fills and sends blocks. router_inbound.cpp runs them, and router_flow.cpp paces them.

#include "troupe/core/shard/router.hpp"

#include <utility>

#include "troupe/core/shard/shard.hpp"

namespace troupe::detail {
namespace {

constexpr std::size_t max_spare_blocks = 96;

}  // namespace

Router::Router(Context& context, Exchange& exchange)
    : context_(context),
      exchange_(exchange),
      self_(context.port - context.first_port),
      outboxes_(context.shard_count) {
  open_block(self_);
  local_reader_ = local_.front()->records;
}

Router::~Router() {
  delete local_.pop_front();
  release_spare_memory();
  for (Block* block : spare_) delete block;
}

void Router::route(Record& record) noexcept {
  const bool is_diverted = outboxes_[record.target.shard()].diversions != 0;
  if (!is_diverted || !context_.resident->intercept(record)) append(record);
}

void Router::append(Record& record) noexcept {
  const unsigned shard = record.target.shard();
  const RecordType& type = *record.type;
  Lane& lane = context_.lanes[shard];
  Block* block = outboxes_[shard].block;
  if (block == nullptr || block->limit() - lane.cursor < type.size) {
    if (shard == self_) {
      block->end = lane.cursor;
    } else if (block != nullptr) {
      send_block(shard);
    }
    open_block(shard);
  }
  type.move_to(record, std::exchange(lane.cursor, lane.cursor + type.size), Husk::discarded);
}

void Router::open_block(unsigned shard) {
  Outbox& outbox = outboxes_[shard];
  outbox.block = take_block();
  if (shard != self_) outbox.block->prefetch_for_writing(outbox.last_length);
  context_.lanes[shard].cursor = outbox.block->records;
  update_limit(shard);
  if (shard == self_) {
    local_.push_back(outbox.block);
    ++local_blocks_;
  } else if (!std::exchange(outbox.is_listed, true)) {
    listed_.push_back(shard);
  }
}

void Router::send_block(unsigned shard) {
  Outbox& outbox = outboxes_[shard];
  Block* block = std::exchange(outbox.block, nullptr);
  block->end = std::exchange(context_.lanes[shard], {}).cursor;
  block->sender = self_;
  outbox.last_length = static_cast<std::uint32_t>(block->end - reinterpret_cast<std::byte*>(block));
  exchange_.send(self_, shard, block);
  Port::at(context_.first_port + shard).ring();
  ++block_balance_;
  ++context_.shard->counters.blocks_sent;
  count_unacknowledged(shard);
}

void Router::divert(unsigned shard) {
  ++outboxes_[shard].diversions;
  update_limit(shard);
}

void Router::restore(unsigned shard) {
  --outboxes_[shard].diversions;
  update_limit(shard);
}

void Router::update_limit(unsigned shard) {
  const Outbox& outbox = outboxes_[shard];
  const bool is_open = outbox.block != nullptr && outbox.diversions == 0;
  context_.lanes[shard].limit = is_open ? outbox.block->limit() : nullptr;
}

// A congested lane keeps its part-filled block, which would only wait at the other end.
void Router::flush() noexcept {
  std::erase_if(listed_, [this](unsigned shard) {
    Outbox& outbox = outboxes_[shard];
    if (outbox.is_congested) return false;
    if (outbox.block != nullptr) send_block(shard);
    outbox.is_listed = false;
    return true;
  });
}

void Router::flush_to_hungry_shards() noexcept {
  for (const unsigned shard : listed_) {
    const Outbox& outbox = outboxes_[shard];
    if (outbox.block == nullptr || outbox.is_congested) continue;
    if (Port::at(context_.first_port + shard).is_hungry()) send_block(shard);
  }
}

Block* Router::take_block() {
  if (spare_.empty()) return new Block;
  Block* block = spare_.back();
  spare_.pop_back();
  block->end = nullptr;
  return block;
}

void Router::recycle(Block* block) {
  if (spare_.size() < max_spare_blocks) {
    spare_.push_back(block);
  } else {
    delete block;
  }
}

void Router::release_spare_memory() {
  for (Outbox& outbox : outboxes_) {
    while (!outbox.to_return.empty()) recycle(outbox.to_return.pop_front());
  }
}

void Router::discard_all() noexcept {
  if (!inbound_.empty()) {
    discard_records(inbound_reader_, inbound_.front()->end);
    delete inbound_.pop_front();
    inbound_.discard();
  }
  while (has_local_work()) {
    if (local_reader_ == local_.front()->end) {
      leave_local_block();
    } else {
      std::byte* record = local_reader_;
      local_reader_ += record_at(record).type->size;
      discard_records(record, local_reader_);
    }
  }
  for (unsigned shard = 0; shard < outboxes_.size(); ++shard) {
    if (shard != self_ && outboxes_[shard].block != nullptr) send_block(shard);
  }
}

}  // namespace troupe::detail
