#include "troupe/core/endpoint.hpp"

#include <fmt/format.h>

namespace troupe {

std::string to_string(const Endpoint& endpoint) {
  if (endpoint.family == Endpoint::Family::local) return "unix:" + endpoint.path;
  const std::string ip = ip_to_string(endpoint);
  return endpoint.family == Endpoint::Family::ipv6 ? fmt::format("[{}]:{}", ip, endpoint.port)
                                                   : fmt::format("{}:{}", ip, endpoint.port);
}

}  // namespace troupe
