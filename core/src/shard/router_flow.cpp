// Acknowledgements, which tell a sender how far ahead it is and bring its blocks back.

#include <utility>

#include "troupe/core/shard/shard.hpp"

namespace troupe::detail {
namespace {

constexpr std::uint32_t blocks_per_acknowledgement = 16;
constexpr std::uint32_t congested_above = 64;
constexpr std::uint32_t relieved_at = 32;
// A receiver keeps a few blocks for its own sends. The rest go back, since they would otherwise
// cross threads inside the allocator, which is far slower.
constexpr std::size_t kept_spare_blocks = 8;

}  // namespace

void Router::count_unacknowledged(unsigned shard) {
  Outbox& outbox = outboxes_[shard];
  if (++outbox.unacknowledged > congested_above && !std::exchange(outbox.is_congested, true)) {
    divert(shard);
  }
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

std::size_t Router::backlog_bytes() const {
  std::size_t blocks = local_blocks_ - 1;
  for (const Outbox& outbox : outboxes_) {
    blocks += outbox.unacknowledged / blocks_per_acknowledgement * blocks_per_acknowledgement;
  }
  return blocks * Block::total_bytes;
}

}  // namespace troupe::detail
