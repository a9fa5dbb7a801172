// Datagrams of the in-memory network.

#include <algorithm>

#include "network/network.hpp"
#include "troupe/core/platform.hpp"

namespace troupe::detail {

std::error_code Network::send_datagram(const VirtualSocket& socket,
                                       const OutgoingDatagram& datagram) {
  const std::size_t max_bytes = datagram.to.family == Endpoint::Family::ipv4 ? 65'507 : 65'527;
  if (datagram.bytes.size() > max_bytes) return socket_error_code(std::errc::message_size);
  if (datagram.to.family != socket.local.family) {
    return socket_error_code(std::errc::address_family_not_supported);
  }
  if (happens(faults_.partition)) partition(datagram.to, outage());

  const auto arrive = [this, from = seen_from_peer(socket.local), datagram] {
    const SocketPtr receiver = bound_at(HandleKind::datagram, seen_from_peer(datagram.to));
    const bool is_lost = !receiver || receiver->inbox_bytes >= faults_.buffer_bytes ||
                         std::max(healing_of(from), healing_of(datagram.to)) > timeline_.time() ||
                         happens(faults_.datagram_loss);
    timeline_.note("{} <- a datagram of {} bytes from {}{}", to_string(datagram.to),
                   datagram.bytes.size(), to_string(from), is_lost ? ", lost" : "");
    if (is_lost) return;
    receiver->inbox.push_back({datagram.bytes, from});
    receiver->inbox_bytes += datagram.bytes.size();
    receiver->notify();
  };
  timeline_.schedule(timeline_.after(delay()), arrive);
  if (happens(faults_.datagram_duplication)) timeline_.schedule(timeline_.after(delay()), arrive);
  return {};
}

}  // namespace troupe::detail
