#include "linux/with_liburing/ring.hpp"

#include <sys/mman.h>

#include <atomic>
#include <string>

#include "posix/system_calls.hpp"

namespace troupe::detail {
namespace {

[[noreturn]] void throw_refusal(int error) {
  std::string reason = "the kernel refuses the io_uring driver";
  if (error == EPERM) {
    reason += " (a container's seccomp profile or kernel.io_uring_disabled forbids it)";
  } else if (error == ENOSYS || error == EINVAL) {
    reason += " (it needs Linux 6.1 or later, built with io_uring)";
  } else if (error == ENOMEM) {
    reason += " (the limit on locked memory, ulimit -l, may be too low)";
  }
  throw std::system_error(error_from(error), reason + "; use the epoll driver");
}

}  // namespace

Ring::Ring() {
  io_uring_params parameters{};
  // With deferred work, the kernel completes requests only when we ask, and never interrupts us.
  parameters.flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN |
                     IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_SUBMIT_ALL | IORING_SETUP_CQSIZE;
  parameters.cq_entries = 4096;
  if (const int result = ::io_uring_queue_init_params(512, &ring_, &parameters); result < 0) {
    throw_refusal(-result);
  }
  if (const int error = register_buffers(); error != 0) {
    ::io_uring_queue_exit(&ring_);
    throw_refusal(error);
  }
  for (unsigned id = 0; id < buffer_count; ++id) provide_buffer(id);
}

Ring::~Ring() {
  ::io_uring_unregister_buf_ring(&ring_, buffer_group);
  ::io_uring_queue_exit(&ring_);
  ::munmap(memory_, mapped_bytes);
}

int Ring::register_buffers() {
  void* memory =
      ::mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return errno;
  memory_ = static_cast<char*>(memory);
  ::madvise(memory, mapped_bytes, MADV_NOHUGEPAGE);  // small messages touch few of its pages
  io_uring_buf_reg registration{};
  registration.ring_addr = reinterpret_cast<std::uintptr_t>(memory);
  registration.ring_entries = buffer_count;
  registration.bgid = buffer_group;
  const int result = ::io_uring_register_buf_ring(&ring_, &registration, 0);
  if (result < 0) ::munmap(memory, mapped_bytes);
  return -result;
}

io_uring_sqe& Ring::next_request() {
  for (;;) {
    if (io_uring_sqe* request = ::io_uring_get_sqe(&ring_)) return *request;
    // Completions that do not fit wait in the kernel, so only a lack of memory can fail this.
    const int result = ::io_uring_submit(&ring_);
    if (result < 0 && !should_retry(-result)) {
      throw std::system_error(error_from(-result), "io_uring takes no more requests");
    }
  }
}

void Ring::submit_and_wait(std::optional<std::chrono::nanoseconds> timeout) {
  if (timeout && timeout->count() <= 0) {
    const unsigned flags = std::atomic_ref{*ring_.sq.kflags}.load(std::memory_order_relaxed);
    const bool flagged = (flags & (IORING_SQ_TASKRUN | IORING_SQ_CQ_OVERFLOW)) != 0;
    if (!flagged && !may_have_more_ && !has_requests()) return;
    ::io_uring_submit_and_get_events(&ring_);
  } else if (timeout) {
    const timespec limit = to_timespec(*timeout);
    __kernel_timespec kernel_limit{limit.tv_sec, limit.tv_nsec};
    io_uring_cqe* first = nullptr;
    ::io_uring_submit_and_wait_timeout(&ring_, &first, 1, &kernel_limit, nullptr);
  } else {
    ::io_uring_submit_and_wait(&ring_, 1);
  }
  // Newer kernels do only a batch of deferred work for each call, and leave the rest unflagged.
  may_have_more_ = has_completions();
}

bool Ring::has_completions() const { return ::io_uring_cq_ready(&ring_) != 0; }

std::optional<Ring::Completion> Ring::take_completion() {
  if (!has_completions()) return std::nullopt;
  const io_uring_cqe& entry = ring_.cq.cqes[*ring_.cq.khead & ring_.cq.ring_mask];
  const Completion completion{entry.user_data, entry.res, entry.flags};
  ::io_uring_cq_advance(&ring_, 1);
  return completion;
}

std::string_view Ring::received(const Completion& completion) const {
  return {buffer(completion.flags >> IORING_CQE_BUFFER_SHIFT),
          static_cast<std::size_t>(completion.result)};
}

void Ring::recycle_buffer(const Completion& completion) {
  if (completion.has_buffer()) provide_buffer(completion.flags >> IORING_CQE_BUFFER_SHIFT);
}

// Done by hand: in C++, some kernels' headers give `io_uring_buf_ring::bufs` the wrong offset.
void Ring::provide_buffer(unsigned id) {
  auto* list = reinterpret_cast<io_uring_buf*>(memory_);
  io_uring_buf& entry = list[buffers_tail_++ % buffer_count];
  entry.addr = reinterpret_cast<std::uintptr_t>(buffer(id));
  entry.len = buffer_bytes;
  entry.bid = static_cast<std::uint16_t>(id);
  // The list's tail lies in the spare field of its first entry.
  std::atomic_ref{list[0].resv}.store(buffers_tail_, std::memory_order_release);
}

}  // namespace troupe::detail
