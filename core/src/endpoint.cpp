#include "troupe/core/endpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe {
namespace {

constexpr std::array<std::uint8_t, 12> mapped_prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

}  // namespace

Endpoint mapped_to_ipv6(const Endpoint& ipv4) {
  Endpoint ipv6{.family = Endpoint::Family::ipv6, .port = ipv4.port};
  std::copy_n(ipv4.ip.begin(), 4,
              std::copy(mapped_prefix.begin(), mapped_prefix.end(), ipv6.ip.begin()));
  return ipv6;
}

Endpoint without_mapping(const Endpoint& endpoint) {
  if (endpoint.family != Endpoint::Family::ipv6 ||
      !std::equal(mapped_prefix.begin(), mapped_prefix.end(), endpoint.ip.begin())) {
    return endpoint;
  }
  Endpoint ipv4{.port = endpoint.port};
  std::copy_n(endpoint.ip.begin() + mapped_prefix.size(), 4, ipv4.ip.begin());
  return ipv4;
}

std::string to_string(const Endpoint& endpoint) {
  if (endpoint.family == Endpoint::Family::local) return "unix:" + endpoint.path;
  const std::string ip = ip_to_string(endpoint);
  return endpoint.family == Endpoint::Family::ipv6 ? fmt::format("[{}]:{}", ip, endpoint.port)
                                                   : fmt::format("{}:{}", ip, endpoint.port);
}

}  // namespace troupe
