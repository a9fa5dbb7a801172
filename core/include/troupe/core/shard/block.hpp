#pragma once

#include <cstddef>
#include <cstdint>

#include "troupe/core/record.hpp"

namespace troupe::detail {

/// A run of records. One thread owns it at a time.
struct Block {
  static constexpr std::size_t total_bytes = 8192;

  std::byte* limit() { return records + sizeof(records); }

  Block* next;
  std::byte* end;  ///< of its records, once it is no longer being filled
  std::uint64_t sender;
  alignas(Record) std::byte records[total_bytes - 32];
};

inline Record& record_at(std::byte* place) {
  return *std::launder(reinterpret_cast<Record*>(place));
}

/// Destroys the records from `first` to `end` without running them.
void discard_records(std::byte* first, const std::byte* end) noexcept;

inline void discard_record(Record& record) noexcept {
  auto* start = reinterpret_cast<std::byte*>(&record);
  discard_records(start, start + record.type->size);
}

/// Blocks in order. Its user empties it, so that a static one needs no destructor.
class BlockQueue {
 public:
  constexpr BlockQueue() = default;
  BlockQueue(const BlockQueue&) = delete;

  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  [[nodiscard]] Block* front() const { return first_; }
  [[nodiscard]] Block* back() const { return empty() ? nullptr : last_; }

  void push_back(Block* block) {
    block->next = nullptr;
    (empty() ? first_ : last_->next) = block;
    last_ = block;
  }

  Block* pop_front() { return std::exchange(first_, first_->next); }

  void splice(BlockQueue& other) {
    while (!other.empty()) push_back(other.pop_front());
  }

  /// Frees every block, discarding its records.
  void discard() noexcept;

 private:
  Block* first_ = nullptr;
  Block* last_ = nullptr;
};

}  // namespace troupe::detail
