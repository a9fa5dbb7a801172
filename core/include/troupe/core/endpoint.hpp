#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// One end of a socket, with no name left to look up: an IP address and a port, or the path of a
/// Unix socket.
struct Endpoint {
  enum class Family : std::uint8_t { ipv4, ipv6, local };

  Family family = Family::ipv4;
  std::uint16_t port = 0;
  std::uint32_t scope = 0;            ///< the interface of a link-local IPv6 address
  std::array<std::uint8_t, 16> ip{};  ///< in network order; IPv4 uses the first four
  std::string path;                   ///< empty for a client of a Unix socket

  friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

/// Reads `127.0.0.1`, `::1` or `fe80::1%eth0`. The result has port 0.
std::optional<Endpoint> parse_ip(std::string_view text);

/// The reverse of `parse_ip`.
std::string ip_to_string(const Endpoint& endpoint);

/// `127.0.0.1:80`, `[::1]:80` or `unix:PATH`.
std::string to_string(const Endpoint& endpoint);

/// A socket on `[::]` knows its IPv4 peers as `::ffff:a.b.c.d`. These convert to that and back.
Endpoint mapped_to_ipv6(const Endpoint& ipv4);
/// Any other endpoint stays as it is.
Endpoint without_mapping(const Endpoint& endpoint);

/// Finds a host's addresses, best first and with port 0, or throws std::system_error. It may block
/// for seconds, so it runs on the pool.
using NameLookup = std::vector<Endpoint> (*)(const std::string& host);

}  // namespace troupe
