// The port, its channels, and the life of a request.

#include "windows/iocp_driver.hpp"

#include <algorithm>

#include "drivers.hpp"

namespace troupe::detail {

IocpDriver::~IocpDriver() {
  // The kernel writes to a cancelled request until its packet has come.
  while (pending_requests_ != 0) {
    wait(std::nullopt);
    dispatch();
  }
}

bool IocpDriver::wait(std::optional<std::chrono::nanoseconds> timeout) {
  if (packet_count_ != 0) return true;
  DWORD limit_ms = INFINITE;
  if (timeout) {
    const auto length = std::clamp<std::chrono::nanoseconds>(*timeout, {}, std::chrono::days{20});
    limit_ms = static_cast<DWORD>(std::chrono::ceil<std::chrono::milliseconds>(length).count());
  }
  if (::GetQueuedCompletionStatusEx(object_of(port_), packets_.data(), packets_.size(),
                                    &packet_count_, limit_ms, FALSE) == FALSE) {
    packet_count_ = 0;
  }
  const auto is_wake = [](const OVERLAPPED_ENTRY& packet) {
    return packet.lpOverlapped == nullptr;
  };
  packet_count_ =
      std::remove_if(packets_.data(), packets_.data() + packet_count_, is_wake) - packets_.data();
  has_completions_ = packet_count_ != 0;
  return has_completions_;
}

std::size_t IocpDriver::dispatch() {
  const std::span packets{packets_.data(), std::exchange(packet_count_, 0)};
  has_completions_ = false;
  for (const OVERLAPPED_ENTRY& packet : packets) {
    complete(static_cast<Request&>(*packet.lpOverlapped));
  }
  return packets.size();
}

void IocpDriver::wake() { ::PostQueuedCompletionStatus(object_of(port_), 0, 0, nullptr); }

IoChannel& IocpDriver::attach(Handle handle, IoObserver& observer) {
  if (::CreateIoCompletionPort(object_of(handle), object_of(port_), 0, 0) == nullptr) {
    throw std::system_error(last_error(), "cannot attach a handle to the completion port");
  }
  return add_channel(std::move(handle), observer);
}

IocpDriver::Channel& IocpDriver::add_channel(Handle handle, IoObserver& observer) {
  auto* channel = new Channel{{std::move(handle), &observer}};
  ++channel_count_;
  return *channel;
}

void IocpDriver::close(IoChannel& closed) {
  auto& channel = static_cast<Channel&>(closed);
  channel.observer = nullptr;
  channel.wants_input = false;
  // Closing would cancel them too, but by resetting the connection.
  if (channel.handle && channel.holds > 1) ::CancelIoEx(object_of(channel.handle), nullptr);
  channel.handle = {};
  release(channel);
}

void IocpDriver::await_ready(IoChannel& /*channel*/, Direction /*direction*/) {
  throw std::system_error(error_from(ERROR_NOT_SUPPORTED), "IOCP does not report readiness");
}

void IocpDriver::begin(Request& request, Channel& channel) {
  request = {{}, &channel, true};
  ++channel.holds;
  ++pending_requests_;
}

void IocpDriver::note_start(Request& request, bool has_succeeded) {
  if (has_succeeded) return;
  if (const DWORD error = ::GetLastError(); error != ERROR_IO_PENDING) refuse(request, error);
}

void IocpDriver::refuse(Request& request, DWORD error) {
  request.refusal = error;
  ::PostQueuedCompletionStatus(object_of(port_), 0, 0, &request);
}

void IocpDriver::complete(Request& request) {
  Channel& channel = *request.channel;
  --pending_requests_;
  if (channel.attempt) ::UnregisterWaitEx(channel.attempt->registration, INVALID_HANDLE_VALUE);
  if (channel.observer != nullptr) {
    if (&request == &channel.input) {
      finish_input(channel, error_of(request), request.InternalHigh);
    } else {
      finish_output(channel, error_of(request), request.InternalHigh);
    }
  }
  release(channel);
}

DWORD IocpDriver::error_of(Request& request) {
  if (request.refusal != 0) return request.refusal;
  if (request.Internal == 0) return 0;
  const Handle& handle = request.channel->handle;
  DWORD count = 0;
  DWORD flags = 0;
  const BOOL has_succeeded =
      handle.kind() == HandleKind::pipe
          ? ::GetOverlappedResult(object_of(handle), &request, &count, FALSE)
          : ::WSAGetOverlappedResult(socket_of(handle), &request, &count, FALSE, &flags);
  return has_succeeded != FALSE ? 0 : ::GetLastError();
}

void IocpDriver::release(Channel& channel) {
  if (--channel.holds != 0) return;
  delete &channel;
  --channel_count_;
}

std::unique_ptr<Driver> make_system_driver(DriverKind kind) {
  if (kind != DriverKind::automatic && kind != DriverKind::iocp) return nullptr;
  return std::make_unique<IocpDriver>();
}

}  // namespace troupe::detail
