#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "linux/wake_event.hpp"
#include "linux/with_liburing/ring.hpp"
#include "posix/reactor.hpp"

namespace troupe::detail {

/// A proactor for what is hot: accepting, and a stream's receives and sends. For the rest it asks
/// the ring for readiness, and the reactor's code makes the call.
///
/// A bit of `Source::registered` means that a request for that direction is in the kernel. Each
/// request holds its source until its last completion.
class UringDriver final : public Reactor {
 public:
  UringDriver();
  ~UringDriver() override;

  DriverKind kind() const override { return DriverKind::io_uring; }
  bool wait(std::optional<std::chrono::nanoseconds> timeout) override;
  std::size_t dispatch() override;
  void wake() override { wake_.signal(); }
  void close(IoChannel& channel) override;
  std::optional<Sent> send(IoChannel& channel, std::span<const Bytes> pieces) override;

 private:
  /// With the address of a Source, whose low bits are free, it makes a request's tag.
  enum class Request : std::uint8_t { ignored, wake, accept, receive, send, poll_in, poll_out };
  static constexpr std::uint64_t request_mask = 7;

  /// What a send needs until it completes. `Source::slot` is one more than its index, or 0.
  struct PendingSend {
    msghdr header{};
    std::vector<iovec> vectors;
    std::vector<Bytes> pieces;
  };

  static Request input_request(const Source& source);
  static std::uint64_t tag(Source& source, Request request);

  int set_interest(Source& source, Interest interest) override;
  void gather(std::optional<std::chrono::nanoseconds> timeout) override;

  void watch_wake();
  io_uring_sqe& next_request();
  void submit(Source& source, Request request);
  void cancel(Source& source, Request request);

  void complete(const Ring::Completion& completion);
  void complete_input(Source& source, Request request, const Ring::Completion& completion);
  void complete_send(Source& source, int result);

  WakeEvent wake_;
  std::vector<std::unique_ptr<PendingSend>> sends_;
  std::vector<std::uint32_t> free_slots_;
  std::size_t requests_in_flight_ = 0;
  Ring ring_;
};

}  // namespace troupe::detail
