// What a reactor does when a channel is readable. Each call does a bounded amount: if there is
// more, the system reports the channel again, after the others have had their turn.

#include <unistd.h>

#include "posix/reactor.hpp"
#include "posix/system_calls.hpp"
#include "sockets/socket_address.hpp"

namespace troupe::detail {

void Reactor::serve_input(Source& source) {
  const HandleKind kind = source.handle.kind();
  if (kind == HandleKind::foreign) {
    source.wanted &= ~readable;
    source.observer->on_ready(Direction::read);
  } else if (source.failure != 0) {
    end_input(source, error_from(std::exchange(source.failure, 0)));
  } else if (kind == HandleKind::listener) {
    accept_some(source);
  } else if (kind == HandleKind::datagram) {
    receive_datagrams(source);
  } else {
    receive_once(source);
  }
}

void Reactor::end_input(Source& source, std::error_code error) {
  source.wanted &= ~readable;
  source.observer->on_input_ended(error);
}

// These concern the one connection that was about to be accepted, not the listener.
bool Reactor::is_transient_accept_error(int number) {
  return should_retry(number) || number == ECONNABORTED || number == EPROTO || number == ENETDOWN ||
         number == ENETUNREACH || number == EHOSTUNREACH;
}

void Reactor::accept_some(Source& source) {
  constexpr int max_accepts = 32;
  for (int count = 0; count < max_accepts && (source.wanted & readable) != 0; ++count) {
    const int socket = accept_socket(descriptor_of(source.handle));
    if (socket < 0) {
      if (!is_transient_accept_error(errno)) end_input(source, last_error());
      return;
    }
    source.observer->on_accepted({socket, HandleKind::stream, close_descriptor});
  }
}

void Reactor::receive_once(Source& source) {
  const int descriptor = descriptor_of(source.handle);
  char* buffer = read_buffer_->data();
  // On a socket, recv skips the file layer's checks.
  const ssize_t count = source.handle.kind() == HandleKind::stream
                            ? ::recv(descriptor, buffer, read_bytes, 0)
                            : ::read(descriptor, buffer, read_bytes);
  if (count > 0) {
    bytes_dispatched_ += static_cast<std::size_t>(count);
    source.observer->on_received({buffer, static_cast<std::size_t>(count)});
  } else if (count == 0) {
    end_input(source, {});
  } else if (!should_retry(errno)) {
    end_input(source, last_error());
  }
}

void Reactor::receive_datagrams(Source& source) {
  std::array<DatagramHeader, datagram_batch> batch{};
  std::array<SocketAddress, datagram_batch> senders;
  std::array<iovec, datagram_batch> buffers{};
  for (std::size_t index = 0; index < datagram_batch; ++index) {
    buffers[index] = {read_buffer_->data() + index * read_bytes, read_bytes};
    msghdr& header = batch[index].header;
    header.msg_name = senders[index].get();
    header.msg_namelen = senders[index].length;
    header.msg_iov = &buffers[index];
    header.msg_iovlen = 1;
  }
  const int count = receive_datagram_batch(descriptor_of(source.handle), batch);
  if (count < 0 && !should_retry(errno)) end_input(source, last_error());
  for (int index = 0; index < count && source.observer != nullptr; ++index) {
    source.observer->on_datagram(
        {static_cast<const char*>(buffers[index].iov_base), batch[index].length},
        senders[index].to_endpoint().value_or(Endpoint{.family = Endpoint::Family::local}));
  }
}

}  // namespace troupe::detail
