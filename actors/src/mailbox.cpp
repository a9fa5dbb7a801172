#include "troupe/actors/stage/mailbox.hpp"

#include <utility>

#include "troupe/core/pooled.hpp"
#include "troupe/core/shard/block.hpp"

namespace troupe::detail {

void Mailbox::push_back(Record& record) noexcept {
  record.type->move_to(record, reserve_back(record.type->size), Husk::discarded);
}

void* Mailbox::reserve_back(std::size_t bytes) noexcept {
  auto* node = ::new (allocate(sizeof(Node) + bytes)) Node{nullptr};
  (empty() ? first_ : last_->next) = node;
  last_ = node;
  ++size_;
  return node + 1;
}

bool Mailbox::contains(bool (*matches)(const Record&)) const {
  for (Node* node = first_; node != nullptr; node = node->next) {
    if (matches(record_at(reinterpret_cast<std::byte*>(node + 1)))) return true;
  }
  return false;
}

void Mailbox::prepend(Mailbox& other) noexcept {
  if (other.empty()) return;
  other.last_->next = first_;
  if (empty()) last_ = other.last_;
  first_ = std::exchange(other.first_, nullptr);
  size_ += std::exchange(other.size_, 0);
}

void Mailbox::move_last_to_front() noexcept {
  if (size_ < 2) return;
  Node* before_last = first_;
  while (before_last->next != last_) before_last = before_last->next;
  last_->next = first_;
  first_ = std::exchange(before_last->next, nullptr);
  last_ = before_last;
}

void Mailbox::consume_first(void (*consume)(Record&) noexcept) noexcept {
  Node* node = std::exchange(first_, first_->next);
  --size_;
  Record& record = record_at(reinterpret_cast<std::byte*>(node + 1));
  const std::size_t bytes = sizeof(Node) + record.type->size;
  consume(record);  // which may destroy this mailbox
  deallocate(node, bytes);
}

void Mailbox::discard() noexcept {
  while (!empty()) consume_first(&discard_record);
}

}  // namespace troupe::detail
