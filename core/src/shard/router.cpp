#include "troupe/core/shard/router.hpp"

#include <array>

#include "troupe/core/shard/shard.hpp"

namespace troupe::detail {
namespace {

constexpr std::uint32_t blocks_per_acknowledgement = 16;
constexpr std::uint32_t congested_above = 64;
constexpr std::uint32_t relieved_at = 32;
// A receiver keeps a few blocks for its own sends. The rest go back, since they would otherwise
// cross threads inside the allocator, which is far slower.
constexpr std::size_t kept_spare_blocks = 8;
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
  type.move_to(record, std::exchange(lane.cursor, lane.cursor + type.size));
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
  if (++outbox.unacknowledged > congested_above && !std::exchange(outbox.is_congested, true)) {
    divert(shard);
  }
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

void Router::receive() {
  if (!inbound_.empty() || outboxes_.size() == 1) return;
  std::array<Block*, 8> blocks;
  const std::size_t count = exchange_.receive(self_, blocks);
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
    count = run_inbound(limit);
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
  for (; count < limit && next != block.end && next != own_lane.cursor; ++count) {
    Record& record = record_at(next);
    if (observer != nullptr) [[unlikely]] {
      observer->on_record(record);
    }
    context.activity.store(&record.type->activity, std::memory_order_relaxed);
    next = record.type->run(record, resident);
  }
  context.activity.store(nullptr, std::memory_order_relaxed);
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
    if (!inbound_.empty()) enter_inbound_block();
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

class Router::Acknowledgement {
 public:
  Acknowledgement(unsigned receiver, BlockQueue& returned) : receiver_(receiver) {
    returned_.splice(returned);
  }
  Acknowledgement(Acknowledgement&& other) noexcept
      : Acknowledgement(other.receiver_, other.returned_) {}
  ~Acknowledgement() {
    while (!returned_.empty()) delete returned_.pop_front();
  }

  void operator()() {
    Router& router = here->shard->router();
    while (!returned_.empty()) router.recycle(returned_.pop_front());
    router.on_acknowledged(receiver_);
  }

 private:
  unsigned receiver_;
  BlockQueue returned_;
};

void Router::acknowledge(Block* block) {
  const unsigned sender = block->sender;
  Outbox& outbox = outboxes_[sender];
  if (spare_.size() < kept_spare_blocks) {
    recycle(block);
  } else {
    outbox.to_return.push_back(block);
  }
  if (++outbox.owed_acknowledgement < blocks_per_acknowledgement) return;
  outbox.owed_acknowledgement = 0;
  post_call(port_id(context_.first_port + sender), Acknowledgement{self_, outbox.to_return});
  // Sent even if that lane is congested, or two shards could wait for each other's.
  send_block(sender);
}

void Router::on_acknowledged(unsigned receiver) {
  Outbox& outbox = outboxes_[receiver];
  outbox.unacknowledged -= blocks_per_acknowledgement;
  if (outbox.unacknowledged > relieved_at || !std::exchange(outbox.is_congested, false)) return;
  restore(receiver);
  context_.resident->on_relief(receiver);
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

std::size_t Router::backlog_bytes() const {
  std::size_t blocks = local_blocks_ - 1;
  for (const Outbox& outbox : outboxes_) {
    blocks += outbox.unacknowledged / blocks_per_acknowledgement * blocks_per_acknowledgement;
  }
  return blocks * Block::total_bytes;
}

}  // namespace troupe::detail
