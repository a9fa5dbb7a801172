#include "stream/output_queue.hpp"

#include <algorithm>

namespace troupe::detail {

void OutputQueue::push(std::string_view bytes) {
  constexpr std::size_t max_tail_bytes = std::size_t{64} * 1024;
  if (tail_.size() + bytes.size() > max_tail_bytes) seal_tail();
  tail_.append(bytes);
  size_ += bytes.size();
}

void OutputQueue::push(Bytes bytes) {
  constexpr std::size_t max_copied_bytes = 512;
  if (bytes.empty()) return;
  if (bytes.size() <= max_copied_bytes && !empty()) {
    push(bytes.view());
    return;
  }
  seal_tail();
  size_ += bytes.size();
  pieces_.push_back(std::move(bytes));
}

std::span<const Bytes> OutputQueue::pieces() {
  seal_tail();
  return std::span{pieces_}.subspan(first_piece_);
}

void OutputQueue::consume(std::size_t count) {
  if (count == size_) {
    clear();
    return;
  }
  size_ -= count;
  first_burst_ -= std::min(first_burst_, count);
  while (count > 0 && count >= pieces_[first_piece_].size()) {
    count -= std::exchange(pieces_[first_piece_++], {}).size();
  }
  if (count > 0) pieces_[first_piece_].remove_prefix(count);
  if (first_piece_ > pieces_.size() / 2) {
    pieces_.erase(pieces_.begin(), pieces_.begin() + std::exchange(first_piece_, 0));
  }
}

void OutputQueue::clear() {
  constexpr std::size_t max_kept_pieces = 64;
  pieces_.clear();
  if (pieces_.capacity() > max_kept_pieces) pieces_.shrink_to_fit();
  tail_ = {};
  first_piece_ = size_ = first_burst_ = 0;
  has_begun_ = false;
}

void OutputQueue::seal_tail() {
  if (!tail_.empty()) pieces_.push_back(tail_.take());
}

}  // namespace troupe::detail
