#pragma once

#include <cstdint>

#include "troupe/core/record.hpp"

namespace troupe::detail {

/// Records that wait for one actor, in order. Those left at the end are dead letters.
class Mailbox {
 public:
  Mailbox() = default;
  Mailbox(const Mailbox&) = delete;
  ~Mailbox() { discard(); }

  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] bool contains(bool (*matches)(const Record&)) const;

  /// Moves `record` in, which ends its life.
  void push_back(Record& record) noexcept;
  /// Adds room for a record, which the caller must construct there at once.
  void* reserve_back(std::size_t bytes) noexcept;
  /// Moves all of `other` ahead of what is here.
  void prepend(Mailbox& other) noexcept;
  /// Walks the whole queue.
  void move_last_to_front() noexcept;
  /// Calls `consume`, which must end the life of the record that it is given, on the first.
  void consume_first(void (*consume)(Record&) noexcept) noexcept;
  void discard() noexcept;

 private:
  struct Node {
    Node* next;  // the record follows
  };

  Node* first_ = nullptr;
  Node* last_ = nullptr;
  std::uint32_t size_ = 0;
};

}  // namespace troupe::detail
