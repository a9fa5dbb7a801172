// Making requests. Their completions are in uring_completions.cpp.

#include "linux/with_liburing/uring_driver.hpp"

#include "drivers.hpp"

namespace troupe::detail {

std::unique_ptr<Driver> make_uring_driver() { return std::make_unique<UringDriver>(); }

UringDriver::UringDriver() { watch_wake(); }

UringDriver::~UringDriver() {
  // Every channel is closed, so these are cancelled, but the kernel may still use their buffers.
  while (requests_in_flight_ != 0 && wait(std::chrono::seconds{1})) dispatch();
}

bool UringDriver::wait(std::optional<std::chrono::nanoseconds> timeout) {
  gather(ring_.has_completions() ? std::chrono::nanoseconds{} : timeout);
  has_completions_ = ring_.has_completions();
  return has_completions_;
}

void UringDriver::gather(std::optional<std::chrono::nanoseconds> timeout) {
  ring_.submit_and_wait(timeout);
}

UringDriver::Request UringDriver::input_request(const Source& source) {
  if (source.handle.kind() == HandleKind::listener) return Request::accept;
  return source.handle.kind() == HandleKind::stream ? Request::receive : Request::poll_in;
}

std::uint64_t UringDriver::tag(Source& source, Request request) {
  static_assert(alignof(Source) > request_mask);
  return reinterpret_cast<std::uintptr_t>(&source) | static_cast<std::uint64_t>(request);
}

io_uring_sqe& UringDriver::next_request() {
  has_completions_ = true;
  return ring_.next_request();
}

void UringDriver::watch_wake() {
  io_uring_sqe& entry = next_request();
  ::io_uring_prep_poll_multishot(&entry, wake_.descriptor(), POLLIN);
  entry.user_data = static_cast<std::uint64_t>(Request::wake);
}

// Interest only ever widens here: it narrows when a request ends.
int UringDriver::set_interest(Source& source, Interest interest) {
  const int added = interest & ~source.registered;
  if ((added & readable) != 0) submit(source, input_request(source));
  if ((added & writable) != 0) submit(source, Request::poll_out);
  return 0;
}

void UringDriver::submit(Source& source, Request request) {
  io_uring_sqe& entry = next_request();
  const int descriptor = descriptor_of(source.handle);
  if (request == Request::accept) {
    ::io_uring_prep_multishot_accept(&entry, descriptor, nullptr, nullptr,
                                     SOCK_NONBLOCK | SOCK_CLOEXEC);
  } else if (request == Request::receive) {
    ::io_uring_prep_recv_multishot(&entry, descriptor, nullptr, 0, 0);
    entry.flags |= IOSQE_BUFFER_SELECT;
    entry.buf_group = Ring::buffer_group;
  } else if (request != Request::send) {
    ::io_uring_prep_poll_add(&entry, descriptor, request == Request::poll_in ? POLLIN : POLLOUT);
  } else if (const PendingSend& send = *sends_[source.slot - 1]; send.pieces.size() == 1) {
    const Bytes& piece = send.pieces.front();
    constexpr std::size_t max_length = std::size_t{1} << 30;  // a request's length has 32 bits
    ::io_uring_prep_send(&entry, descriptor, piece.data(), std::min(piece.size(), max_length),
                         MSG_NOSIGNAL);
  } else {
    ::io_uring_prep_sendmsg(&entry, descriptor, &send.header, MSG_NOSIGNAL);
  }
  entry.user_data = tag(source, request);
  ++source.holds;
  ++requests_in_flight_;
}

void UringDriver::cancel(Source& source, Request request) {
  io_uring_sqe& entry = next_request();
  ::io_uring_prep_cancel64(&entry, tag(source, request), 0);
  entry.flags |= IOSQE_CQE_SKIP_SUCCESS;
  entry.user_data = static_cast<std::uint64_t>(Request::ignored);
}

std::optional<Sent> UringDriver::send(IoChannel& channel, std::span<const Bytes> pieces) {
  if (channel.handle.kind() != HandleKind::stream) return Reactor::send(channel, pieces);
  if (free_slots_.empty()) {
    sends_.push_back(std::make_unique<PendingSend>());
    free_slots_.push_back(static_cast<std::uint32_t>(sends_.size()));
  }
  auto& source = static_cast<Source&>(channel);
  source.slot = free_slots_.back();
  free_slots_.pop_back();

  PendingSend& send = *sends_[source.slot - 1];
  Vectors storage;
  const std::span<iovec> vectors = to_vectors(pieces, storage);
  send.pieces.assign(pieces.begin(), pieces.begin() + std::ssize(vectors));
  send.vectors.assign(vectors.begin(), vectors.end());
  send.header.msg_iov = send.vectors.data();
  send.header.msg_iovlen = vectors.size();
  submit(source, Request::send);
  return std::nullopt;
}

// The descriptor stays open until the last request has ended: one that is not yet submitted names
// it by number, and that number must not come to mean another socket.
void UringDriver::close(IoChannel& channel) {
  auto& source = static_cast<Source&>(channel);
  source.observer = nullptr;
  source.wanted = 0;
  if ((source.registered & readable) != 0) cancel(source, input_request(source));
  if ((source.registered & writable) != 0) cancel(source, Request::poll_out);
  if (source.slot != 0) cancel(source, Request::send);
  if (source.holds > 1 && source.handle.kind() != HandleKind::stream) {
    // The caller may count on a port being free, or a signal restored, on return.
    if (source.handle.kind() == HandleKind::listener) {
      ::shutdown(descriptor_of(source.handle), SHUT_RDWR);
    }
    gather(std::chrono::nanoseconds{});
    source.handle = {};
  }
  release(source);
}

}  // namespace troupe::detail
