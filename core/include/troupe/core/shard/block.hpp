#pragma once

#include <cstddef>
#include <cstdint>

#include "troupe/core/record.hpp"

namespace troupe::detail {

/// A run of records. One thread owns it at a time.
struct alignas(64) Block {
  static constexpr std::size_t total_bytes = 8192;

  std::byte* limit() { return records + sizeof(records); }

  /// Start to fetch lines that another core used last, all at once rather than one by one.
  void prefetch_records();
  void prefetch_for_writing(std::size_t length);

  Block* next = nullptr;
  std::byte* end = nullptr;  ///< of its records, once it is no longer being filled
  unsigned sender = 0;
  alignas(Record) std::byte records[total_bytes - 24];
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
    if (other.empty()) return;
    (empty() ? first_ : last_->next) = std::exchange(other.first_, nullptr);
    last_ = other.last_;
  }

  /// Frees every block, discarding its records.
  void discard() noexcept;

 private:
  Block* first_ = nullptr;
  Block* last_ = nullptr;
};

}  // namespace troupe::detail
