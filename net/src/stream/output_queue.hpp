#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "troupe/core/bytes.hpp"

namespace troupe::detail {

/// Bytes on their way out. Small writes are copied together, because the kernel is quicker with one
/// piece than with many; large shared ones are kept as they are.
class OutputQueue {
 public:
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  void note_flush() {
    if (!std::exchange(has_begun_, true)) first_burst_ = size_;
  }
  /// The bytes behind those that were here at the first flush. A burst into an empty queue
  /// says nothing about the peer, but what piles up behind it does.
  std::size_t backlog() const { return has_begun_ ? size_ - first_burst_ : 0; }

  void push(std::string_view bytes);
  void push(Bytes bytes);

  /// What to send next. It is valid until the next change.
  std::span<const Bytes> pieces();
  void consume(std::size_t count);
  void clear();

 private:
  void seal_tail();

  std::vector<Bytes> pieces_;
  std::size_t first_piece_ = 0;
  ByteBuffer tail_;
  std::size_t size_ = 0;
  std::size_t first_burst_ = 0;
  bool has_begun_ = false;
};

}  // namespace troupe::detail
