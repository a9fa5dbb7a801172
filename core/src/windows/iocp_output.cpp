// Connecting and sending. A send is tried at once, and is overlapped only if the socket is full.

#include <algorithm>

#include "windows/iocp_driver.hpp"

namespace troupe::detail {
namespace {

using SendBuffers = std::array<WSABUF, Driver::max_send_pieces>;

/// Winsock takes a send whole, however large. A limit lets the sender see progress, or its lack.
DWORD fill_send_buffers(std::span<const Bytes> pieces, SendBuffers& buffers) {
  std::size_t room = std::size_t{256} * 1024;
  DWORD count = 0;
  for (; count < std::min(pieces.size(), buffers.size()) && room != 0; ++count) {
    const std::size_t size = std::min(pieces[count].size(), room);
    buffers[count] = {static_cast<ULONG>(size), const_cast<char*>(pieces[count].data())};
    room -= size;
  }
  return count;
}

bool send_datagram(SOCKET socket, const OutgoingDatagram& datagram, OVERLAPPED* request) {
  if (datagram.to.family == Endpoint::Family::local) {
    ::SetLastError(WSAEAFNOSUPPORT);
    return false;
  }
  SocketAddress to{datagram.to};
  WSABUF buffer{static_cast<ULONG>(datagram.bytes.size()),
                const_cast<char*>(datagram.bytes.data())};
  DWORD sent = 0;
  return ::WSASendTo(socket, &buffer, 1, &sent, 0, to.get(), to.length, request, nullptr) == 0;
}

}  // namespace

IoChannel& IocpDriver::connect(const Endpoint& remote, IoObserver& observer) {
  SocketAddress address{remote};
  // ConnectEx takes only a socket that is bound.
  Handle socket = open_bound_socket({.family = remote.family}, HandleKind::stream);
  const auto connect = extension<LPFN_CONNECTEX>(socket, WSAID_CONNECTEX);
  if (connect == nullptr) throw std::system_error(last_error());
  auto attempt = std::make_unique<Attempt>(
      Attempt{object_of(port_), own_object(::CreateEventW(nullptr, TRUE, FALSE, nullptr),
                                           HandleKind::foreign, "cannot make an event")});
  const HANDLE event = object_of(attempt->event);

  Channel& channel = add_channel(std::move(socket), observer);
  channel.attempt = std::move(attempt);
  const WAITORTIMERCALLBACK post_packet = [](void* context, BOOLEAN /*timed_out*/) {
    auto& ended = *static_cast<Channel*>(context);
    ::PostQueuedCompletionStatus(ended.attempt->port, 0, 0, &ended.output);
  };
  if (::RegisterWaitForSingleObject(&channel.attempt->registration, event, post_packet, &channel,
                                    INFINITE, WT_EXECUTEONLYONCE | WT_EXECUTEINWAITTHREAD) == 0) {
    const std::error_code error = last_error();
    release(channel);
    throw std::system_error(error);
  }
  begin(channel.output, channel);
  channel.output.hEvent = event;
  if (connect(socket_of(channel.handle), address.get(), address.length, nullptr, 0, nullptr,
              &channel.output) == FALSE &&
      ::GetLastError() != ERROR_IO_PENDING) {
    channel.output.refusal = ::GetLastError();
    ::SetEvent(event);
  }
  return channel;
}

std::optional<Sent> IocpDriver::send(IoChannel& sender, std::span<const Bytes> pieces) {
  auto& channel = static_cast<Channel&>(sender);
  const SOCKET socket = socket_of(channel.handle);
  SendBuffers buffers;
  const DWORD count = fill_send_buffers(pieces, buffers);
  DWORD sent = 0;
  if (::WSASend(socket, buffers.data(), count, &sent, 0, nullptr, nullptr) == 0) {
    return Sent{.count = sent};
  }
  if (::GetLastError() != WSAEWOULDBLOCK) return Sent{.error = last_error()};
  channel.sending.assign(pieces.begin(), pieces.begin() + count);
  begin(channel.output, channel);
  note_start(channel.output,
             ::WSASend(socket, buffers.data(), count, nullptr, 0, &channel.output, nullptr) == 0);
  return std::nullopt;
}

std::optional<Sent> IocpDriver::send_datagrams(IoChannel& sender,
                                               std::span<const OutgoingDatagram> datagrams) {
  auto& channel = static_cast<Channel&>(sender);
  const SOCKET socket = socket_of(channel.handle);
  const std::size_t limit = std::min(datagrams.size(), max_send_pieces);
  std::size_t count = 0;
  while (count < limit && send_datagram(socket, datagrams[count], nullptr)) ++count;
  if (count != 0 || limit == 0) return Sent{.count = count};
  if (::GetLastError() != WSAEWOULDBLOCK) return Sent{.error = last_error()};
  channel.sending.assign(1, datagrams[0].bytes);
  begin(channel.output, channel);
  note_start(channel.output, send_datagram(socket, datagrams[0], &channel.output));
  return std::nullopt;
}

void IocpDriver::finish_output(Channel& channel, DWORD error, std::size_t count) {
  channel.output.is_pending = false;
  channel.sending = std::vector<Bytes>{};
  if (!channel.attempt) {
    if (channel.handle.kind() == HandleKind::datagram) count = 1;
    channel.observer->on_sent({.count = error == 0 ? count : 0, .error = error_from(error)});
    return;
  }
  // Until this, the socket does not know its peer and cannot be shut down.
  if (error == 0 && ::setsockopt(socket_of(channel.handle), SOL_SOCKET, SO_UPDATE_CONNECT_CONTEXT,
                                 nullptr, 0) != 0) {
    error = ::GetLastError();
  }
  channel.observer->on_connected(error == 0 ? std::move(channel.handle) : Handle{},
                                 error_from(error));
}

}  // namespace troupe::detail
