#include <memory>
#include <vector>

#include "handover_queue.hpp"
#include "troupe/core/shard/parts.hpp"

namespace troupe::detail {
namespace {

// A queue for each receiver, with a producer for each pair of shards that has talked.
class QueueExchange final : public Exchange {
 public:
  explicit QueueExchange(unsigned shards) : inboxes_(shards), producers_(shards) {
    for (auto& row : producers_) row.resize(shards);
  }

  ~QueueExchange() override {
    BlockQueue left;
    for (Inbox& inbox : inboxes_) {
      while (Block* block = inbox.consumer.pop()) left.push_back(block);
    }
    left.discard();
  }

  void send(unsigned from, unsigned to, Block* block) override {
    auto& producer = producers_[from][to];
    if (!producer) producer = std::make_unique<Queue::Producer>(inboxes_[to].queue);
    producer->push(block);
  }

  std::size_t receive(unsigned to, std::span<Block*> blocks) override {
    return inboxes_[to].consumer.pop(blocks);
  }

 private:
  using Queue = HandoverQueue<Block>;
  struct Inbox {
    alignas(64) Queue queue;
    alignas(64) Queue::Consumer consumer{queue};
  };

  std::vector<Inbox> inboxes_;
  std::vector<std::vector<std::unique_ptr<Queue::Producer>>> producers_;
};

}  // namespace

std::unique_ptr<Exchange> make_queue_exchange(unsigned shards) {
  return std::make_unique<QueueExchange>(shards);
}

}  // namespace troupe::detail
