// A reactor sends at once. If the system takes nothing, the sender hears when to try again.

#include <algorithm>

#include "posix/reactor.hpp"
#include "posix/system_calls.hpp"
#include "sockets/socket_address.hpp"

namespace troupe::detail {

std::span<iovec> Reactor::to_vectors(std::span<const Bytes> pieces, Vectors& vectors) {
  const std::size_t count = std::min(pieces.size(), vectors.size());
  for (std::size_t index = 0; index < count; ++index) {
    vectors[index] = {const_cast<char*>(pieces[index].data()), pieces[index].size()};
  }
  return {vectors.data(), count};
}

std::optional<Sent> Reactor::send(IoChannel& channel, std::span<const Bytes> pieces) {
  auto& source = static_cast<Source&>(channel);
  const int descriptor = descriptor_of(source.handle);
  Vectors storage;
  const std::span<iovec> vectors = to_vectors(pieces, storage);
  if (source.handle.kind() == HandleKind::pipe) {
    // Reading needs no such change, which leaves a shared terminal as it was found.
    set_nonblocking(descriptor);
    return outcome_of_send(source, write_without_sigpipe(descriptor, vectors));
  }
  if (pieces.size() == 1) {
    return outcome_of_send(source,
                           ::send(descriptor, pieces[0].data(), pieces[0].size(), MSG_NOSIGNAL));
  }
  msghdr header{};
  header.msg_iov = vectors.data();
  header.msg_iovlen = static_cast<decltype(header.msg_iovlen)>(vectors.size());
  return outcome_of_send(source, ::sendmsg(descriptor, &header, MSG_NOSIGNAL));
}

std::optional<Sent> Reactor::send_datagrams(IoChannel& channel,
                                            std::span<const OutgoingDatagram> datagrams) {
  std::array<DatagramHeader, max_send_pieces> batch;
  std::array<SocketAddress, max_send_pieces> receivers;
  Vectors vectors;
  std::size_t count = 0;
  for (; count < std::min(datagrams.size(), max_send_pieces); ++count) {
    const auto& [to, bytes] = datagrams[count];
    try {
      receivers[count] = SocketAddress{to};
    } catch (const std::system_error& error) {
      if (count == 0) return Sent{.error = error.code()};
      break;
    }
    vectors[count] = {const_cast<char*>(bytes.data()), bytes.size()};
    msghdr& header = batch[count].header;
    header = {};
    header.msg_name = receivers[count].get();
    header.msg_namelen = receivers[count].length;
    header.msg_iov = &vectors[count];
    header.msg_iovlen = 1;
  }
  return outcome_of_send(static_cast<Source&>(channel),
                         send_datagram_batch(descriptor_of(channel.handle), {batch.data(), count}));
}

std::optional<Sent> Reactor::outcome_of_send(Source& source, ssize_t result) {
  if (result >= 0) return Sent{.count = static_cast<std::size_t>(result)};
  if (!should_retry(errno)) return Sent{.error = last_error()};
  want(source, writable);
  return std::nullopt;
}

void Reactor::serve_output(Source& source) {
  source.wanted &= ~writable;
  if (source.connecting) {
    finish_connecting(source);
  } else if (source.handle.kind() == HandleKind::foreign) {
    source.observer->on_ready(Direction::write);
  } else {
    source.observer->on_sent({.error = error_from(std::exchange(source.failure, 0))});
  }
}

}  // namespace troupe::detail
