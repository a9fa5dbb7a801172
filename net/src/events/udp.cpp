#include "troupe/net/udp.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "events/udp_source.hpp"
#include "socket_error.hpp"
#include "troupe/net/connect.hpp"

namespace troupe::net {

using detail::UdpSource;

Task<UdpSocket> UdpSocket::open(Address local, UdpOptions options) {
  if (local.is_unix()) {
    throw std::invalid_argument(fmt::format("UDP needs a host and a port, not {}", local));
  }
  const std::vector<Address> candidates = co_await resolve(local);
  Driver& driver = detail::this_driver();
  Handle handle;
  try {
    handle = driver.open_datagram(*candidates.at(0).endpoint());
    if (options.allow_broadcast) {
      const std::error_code error = driver.set_option(handle, SocketOption::broadcast, 1);
      if (error) throw std::system_error(error);
    }
  } catch (const std::system_error& failure) {
    throw detail::SocketError(failure.code(),
                              fmt::format("cannot open a UDP socket on {}: {}", local,
                                          detail::describe_socket_error(failure.code())));
  }
  // Some systems refuse what is over their limit, and then keep their default.
  static_cast<void>(
      driver.set_option(handle, SocketOption::receive_buffer_bytes, options.receive_buffer_bytes));

  const Endpoint bound = driver.local_endpoint(handle).value();
  UdpSocket socket;
  socket.address_ = bound;
  socket.source_ =
      detail::SourceRef{std::make_shared<UdpSource>(std::move(handle), bound, options.send_limit)};
  co_return socket;
}

void UdpSocket::set_reader(detail::Addressee<Datagram> reader) {
  source_.bound<UdpSource>().set_reader(reader);
}

Task<Datagram> UdpSocket::receive() { return source_.bound<UdpSource>().receive("a datagram"); }

bool UdpSocket::send(const Address& to, Bytes bytes) {
  std::optional<Endpoint> peer = to.endpoint();
  if (!peer || to.is_unix()) {
    throw std::invalid_argument(fmt::format(
        "cannot send a datagram to {}: it takes an IP address, which net::resolve finds", to));
  }
  if (bytes.size() > max_datagram_bytes) {
    throw std::invalid_argument(fmt::format("cannot send a datagram of {} bytes: the limit is {}",
                                            bytes.size(), max_datagram_bytes));
  }
  return source_.bound<UdpSource>().send(std::move(*peer), std::move(bytes));
}

Task<> UdpSocket::drained() { return source_.bound<UdpSource>().drained(); }

std::uint64_t UdpSocket::dropped() const { return source_.bound<UdpSource>().dropped(); }

}  // namespace troupe::net
