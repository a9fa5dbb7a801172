// Accepting and receiving. A request is renewed only after its callbacks, which see its buffer.

#include "windows/iocp_driver.hpp"

namespace troupe::detail {

void IocpDriver::start_input(IoChannel& started) {
  auto& channel = static_cast<Channel&>(started);
  channel.wants_input = true;
  if (!channel.input.is_pending) request_input(channel);
}

void IocpDriver::stop_input(IoChannel& channel) {
  static_cast<Channel&>(channel).wants_input = false;
}

void IocpDriver::request_input(Channel& channel) {
  const HandleKind kind = channel.handle.kind();
  if (kind != HandleKind::stream && !channel.landing) {
    channel.landing = std::make_unique_for_overwrite<Landing>();
  }
  Request& request = channel.input;
  Landing* landing = channel.landing.get();
  const SOCKET socket = socket_of(channel.handle);
  begin(request, channel);
  if (kind == HandleKind::stream) {
    WSABUF nothing{0, read_buffer_->data()};
    DWORD flags = 0;
    note_start(request, ::WSARecv(socket, &nothing, 1, nullptr, &flags, &request, nullptr) == 0);
  } else if (kind == HandleKind::datagram) {
    WSABUF buffer{read_bytes, landing->bytes.data()};
    landing->sender = {};
    landing->flags = 0;
    note_start(request,
               ::WSARecvFrom(socket, &buffer, 1, nullptr, &landing->flags, landing->sender.get(),
                             &landing->sender.length, &request, nullptr) == 0);
  } else if (kind == HandleKind::listener) {
    try {
      note_start(request, request_accept(channel));
    } catch (const std::system_error& error) {
      refuse(request, error.code().value());
    }
  } else {
    note_start(request, ::ReadFile(object_of(channel.handle), landing->bytes.data(), read_bytes,
                                   nullptr, &request) != FALSE);
  }
}

bool IocpDriver::request_accept(Channel& channel) {
  const SOCKET listener = socket_of(channel.handle);
  SocketAddress local;
  ::getsockname(listener, local.get(), &local.length);
  Landing& landing = *channel.landing;
  landing.accepted = open_socket(local.family(), HandleKind::stream);
  const auto accept = extension<LPFN_ACCEPTEX>(channel.handle, WSAID_ACCEPTEX);
  constexpr DWORD address_bytes = sizeof(sockaddr_storage) + 16;
  DWORD received = 0;
  return accept != nullptr && accept(listener, socket_of(landing.accepted), landing.bytes.data(), 0,
                                     address_bytes, address_bytes, &received, &channel.input);
}

void IocpDriver::finish_input(Channel& channel, DWORD error, std::size_t count) {
  const HandleKind kind = channel.handle.kind();
  if (kind == HandleKind::listener) {
    finish_accept(channel, error);
  } else if (kind == HandleKind::datagram) {
    finish_datagrams(channel, error, count);
  } else if (error != 0) {
    end_input(channel, error == ERROR_BROKEN_PIPE ? 0 : error);
  } else if (kind == HandleKind::stream) {
    if (channel.wants_input) read_stream(channel);
  } else if (count != 0) {
    channel.observer->on_received({channel.landing->bytes.data(), count});
  }
  channel.input.is_pending = false;
  if (channel.wants_input) request_input(channel);
}

void IocpDriver::finish_accept(Channel& channel, DWORD error) {
  Handle stream = std::move(channel.landing->accepted);
  const SOCKET listener = socket_of(channel.handle);
  if (error != 0) {
    // A client that left before it was accepted is no fault of the listener.
    if (error_from(error) != std::errc::connection_reset) end_input(channel, error);
  } else if (::setsockopt(socket_of(stream), SOL_SOCKET, SO_UPDATE_ACCEPT_CONTEXT,
                          reinterpret_cast<const char*>(&listener), sizeof listener) == 0) {
    // That has copied the listener's options.
    channel.observer->on_accepted(std::move(stream));
  }
}

// One completion is followed by whatever else has arrived, up to a batch.
void IocpDriver::finish_datagrams(Channel& channel, DWORD error, std::size_t count) {
  constexpr int batch = 16;
  auto& [bytes, sender, flags, accepted] = *channel.landing;
  for (int taken = 1; error == 0; ++taken) {
    channel.observer->on_datagram({bytes.data(), count}, sender.to_endpoint().value_or(Endpoint{}));
    if (taken == batch || !channel.wants_input) return;
    sender = {};
    count = ::recvfrom(socket_of(channel.handle), bytes.data(), read_bytes, 0, sender.get(),
                       &sender.length);
    if (static_cast<int>(count) == SOCKET_ERROR) error = ::GetLastError();
  }
  // The resets are news of an earlier datagram that found nobody.
  if (error != WSAEWOULDBLOCK && error != WSAECONNRESET && error != WSAENETRESET) {
    end_input(channel, error);
  }
}

void IocpDriver::read_stream(Channel& channel) {
  const int count = ::recv(socket_of(channel.handle), read_buffer_->data(), read_bytes, 0);
  DWORD error = count < 0 ? ::GetLastError() : 0;
  if (count == 0) {
    // Under Wine, a reset that came while nobody was reading looks like end of input.
    WSAPOLLFD state{socket_of(channel.handle), POLLRDNORM};
    if (::WSAPoll(&state, 1, 0) == 1 && (state.revents & POLLERR) != 0) error = WSAECONNRESET;
  }
  if (count > 0) {
    channel.observer->on_received({read_buffer_->data(), static_cast<std::size_t>(count)});
  } else if (error != WSAEWOULDBLOCK) {
    end_input(channel, error);
  }
}

void IocpDriver::end_input(Channel& channel, DWORD error) {
  channel.wants_input = false;
  channel.observer->on_input_ended(error_from(error));
}

}  // namespace troupe::detail
