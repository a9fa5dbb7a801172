#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "troupe/core/shard/block.hpp"
#include "troupe/core/shard/parts.hpp"

namespace troupe::detail {

/// Sees each record just before it runs.
class RecordObserver {
 public:
  virtual void on_record(const Record& record) = 0;

 protected:
  ~RecordObserver() = default;
};

/// One shard's end of the message path: it fills blocks for every shard, and runs those for this
/// one.
///
/// A receiver acknowledges the blocks that it has run. A lane with too many unacknowledged blocks
/// is congested: it still takes every record, but the resident hears who posts them.
class Router {
 public:
  Router(Context& context, Exchange& exchange);
  Router(const Router&) = delete;
  ~Router();

  /// The slow path of `post`, for a shard of this runtime.
  void route(Record& record) noexcept;
  /// As `route`, without showing the record to the resident.
  void append(Record& record) noexcept;

  /// While a lane has been diverted more often than restored, the resident sees what is posted to
  /// it.
  void divert(unsigned shard);
  void restore(unsigned shard);
  [[nodiscard]] bool is_congested(unsigned shard) const { return outboxes_[shard].is_congested; }

  void flush() noexcept;
  void flush_to_hungry_shards() noexcept;

  /// Takes in blocks from other shards, unless some are still waiting.
  void receive();
  /// Runs at most `limit` records from other shards and as many from this one.
  std::size_t run(std::size_t limit);
  /// Runs all of `blocks`, which came through the port.
  std::size_t run_all(BlockQueue& blocks);
  [[nodiscard]] bool has_work() const { return !inbound_.empty() || has_local_work(); }
  void observe(RecordObserver* observer) { observer_ = observer; }

  /// For when the shard goes to sleep.
  void release_spare_memory();

  /// Discards every record that it holds, and those that their destructors post.
  void discard_all() noexcept;

  /// Sent minus received. The sum over all shards is what the exchange holds.
  [[nodiscard]] std::int64_t block_balance() const { return block_balance_; }
  [[nodiscard]] std::size_t backlog_bytes() const;

 private:
  class Acknowledgement;
  struct Outbox {
    Block* block = nullptr;
    BlockQueue to_return;  // empty blocks, to go with the next acknowledgement
    std::uint32_t last_length = 0;
    std::uint32_t unacknowledged = 0;
    std::uint32_t owed_acknowledgement = 0;  // blocks from that shard, run since the last one
    std::uint32_t diversions = 0;
    bool is_congested = false;
    bool is_listed = false;
  };

  [[nodiscard]] bool has_local_work() const {
    return local_reader_ != context_.lanes[self_].cursor;
  }
  std::size_t run_local(std::size_t limit);
  std::size_t run_inbound(std::size_t limit);
  std::size_t run_records(std::byte*& reader, const Block& block, std::size_t limit);
  void leave_local_block();
  void open_block(unsigned shard);
  void send_block(unsigned shard);
  void update_limit(unsigned shard);
  void enter_inbound_block();
  void acknowledge(Block* block);
  void count_unacknowledged(unsigned shard);
  void on_acknowledged(unsigned receiver);
  Block* take_block();
  void recycle(Block* block);

  Context& context_;
  Exchange& exchange_;
  unsigned self_;
  std::vector<Outbox> outboxes_;
  std::vector<unsigned> listed_;  // the other shards for which a block may be open

  BlockQueue local_;  // the last is being filled; each of the others has its `end` set
  std::byte* local_reader_ = nullptr;
  std::size_t local_blocks_ = 0;
  std::size_t local_blocks_before_inbound_ = 0;

  BlockQueue inbound_;
  std::byte* inbound_reader_ = nullptr;
  bool may_have_more_inbound_ = false;

  std::vector<Block*> spare_;
  std::int64_t block_balance_ = 0;
  RecordObserver* observer_ = nullptr;
};

}  // namespace troupe::detail
