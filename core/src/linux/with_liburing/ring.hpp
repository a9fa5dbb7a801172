#pragma once

#include <liburing.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

// liburing.h defines this macro, which breaks ConcurrentQueue.
#undef BLOCK_SIZE

namespace troupe::detail {

/// An io_uring and the receive buffers that it may fill. It is bound to the thread that made it.
class Ring {
 public:
  struct Completion {
    std::uint64_t tag;
    std::int32_t result;
    std::uint32_t flags;

    /// Whether its request is over. The kernel may end a multishot request at any time.
    bool is_last() const { return (flags & IORING_CQE_F_MORE) == 0; }
    bool has_buffer() const { return (flags & IORING_CQE_F_BUFFER) != 0; }
  };

  static constexpr std::uint16_t buffer_group = 0;

  /// Throws std::system_error, saying why, if the kernel refuses.
  Ring();
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring();

  /// A request to fill in. If the submission queue is full, it is submitted first.
  io_uring_sqe& next_request();
  /// Submits and waits in one system call, or in none if there is nothing to do.
  void submit_and_wait(std::optional<std::chrono::nanoseconds> timeout);
  std::optional<Completion> take_completion();
  bool has_completions() const;
  bool has_requests() const { return ::io_uring_sq_ready(&ring_) != 0; }

  /// What a receive brought. It is valid until its buffer is recycled.
  std::string_view received(const Completion& completion) const;
  void recycle_buffer(const Completion& completion);

 private:
  static constexpr unsigned buffer_count = 128;
  static constexpr std::size_t buffer_bytes = std::size_t{32} * 1024;
  // The list of buffers comes first, because it must be aligned to a page.
  static constexpr std::size_t list_bytes = buffer_count * sizeof(io_uring_buf);
  static constexpr std::size_t mapped_bytes = list_bytes + buffer_count * buffer_bytes;

  int register_buffers();
  char* buffer(unsigned id) const { return memory_ + list_bytes + id * buffer_bytes; }
  void provide_buffer(unsigned id);

  io_uring ring_{};
  char* memory_ = nullptr;
  std::uint16_t buffers_tail_ = 0;
  bool may_have_more_ = false;
};

}  // namespace troupe::detail
