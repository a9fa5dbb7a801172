#include "sockets/socket_address.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstring>
#include <memory>

namespace troupe {
namespace detail {
namespace {

template <class Specific>
void store_address(SocketAddress& address, const Specific& specific) {
  std::memcpy(&address.storage, &specific, sizeof specific);
  address.length = sizeof specific;
}

template <class Specific>
Specific load_address(const SocketAddress& address) {
  Specific specific;
  std::memcpy(&specific, &address.storage, sizeof specific);
  return specific;
}

}  // namespace

SocketAddress::SocketAddress(const Endpoint& endpoint) {
  if (endpoint.family == Endpoint::Family::ipv4) {
    sockaddr_in ipv4{};
    ipv4.sin_family = AF_INET;
    ipv4.sin_port = htons(endpoint.port);
    std::memcpy(&ipv4.sin_addr, endpoint.ip.data(), sizeof ipv4.sin_addr);
    store_address(*this, ipv4);
  } else if (endpoint.family == Endpoint::Family::ipv6) {
    sockaddr_in6 ipv6{};
    ipv6.sin6_family = AF_INET6;
    ipv6.sin6_port = htons(endpoint.port);
    ipv6.sin6_scope_id = endpoint.scope;
    std::memcpy(&ipv6.sin6_addr, endpoint.ip.data(), sizeof ipv6.sin6_addr);
    store_address(*this, ipv6);
  } else {
    sockaddr_un local{};
    local.sun_family = AF_UNIX;
    if (endpoint.path.size() >= sizeof local.sun_path) {
      throw std::system_error(std::make_error_code(std::errc::filename_too_long),
                              "a Unix socket's path has at most " +
                                  std::to_string(sizeof local.sun_path - 1) + " bytes");
    }
    endpoint.path.copy(local.sun_path, endpoint.path.size());
    store_address(*this, local);
  }
}

std::optional<Endpoint> SocketAddress::to_endpoint() const {
  Endpoint endpoint;
  if (family() == AF_INET) {
    const auto ipv4 = load_address<sockaddr_in>(*this);
    endpoint.port = ntohs(ipv4.sin_port);
    std::memcpy(endpoint.ip.data(), &ipv4.sin_addr, sizeof ipv4.sin_addr);
  } else if (family() == AF_INET6) {
    const auto ipv6 = load_address<sockaddr_in6>(*this);
    endpoint.family = Endpoint::Family::ipv6;
    endpoint.port = ntohs(ipv6.sin6_port);
    endpoint.scope = ipv6.sin6_scope_id;
    std::memcpy(endpoint.ip.data(), &ipv6.sin6_addr, sizeof ipv6.sin6_addr);
  } else if (family() == AF_UNIX) {
    const auto local = load_address<sockaddr_un>(*this);
    endpoint.family = Endpoint::Family::local;
    endpoint.path.assign(local.sun_path, ::strnlen(local.sun_path, sizeof local.sun_path));
  } else {
    return std::nullopt;
  }
  return endpoint;
}

std::vector<Endpoint> look_up_name(const std::string& host) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (const int code = ::getaddrinfo(host.c_str(), nullptr, &hints, &first); code != 0) {
    throw std::system_error(lookup_error(code), "cannot look up '" + host + "'");
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> list{first, &::freeaddrinfo};
  std::vector<Endpoint> found;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    SocketAddress address;
    std::memcpy(&address.storage, entry->ai_addr, entry->ai_addrlen);
    const auto endpoint = address.to_endpoint();
    if (endpoint && std::count(found.begin(), found.end(), *endpoint) == 0) {
      found.push_back(*endpoint);
    }
  }
  return found;
}

}  // namespace detail

std::optional<Endpoint> parse_ip(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) return std::nullopt;
  Endpoint endpoint;
  if (::inet_pton(AF_INET, std::string{text}.c_str(), endpoint.ip.data()) == 1) return endpoint;

  endpoint.family = Endpoint::Family::ipv6;
  const std::size_t percent = text.find('%');
  const std::string ip{text.substr(0, percent)};
  if (::inet_pton(AF_INET6, ip.c_str(), endpoint.ip.data()) != 1) return std::nullopt;
  if (percent == std::string_view::npos) return endpoint;

  const std::string zone{text.substr(percent + 1)};
  const char* end = zone.data() + zone.size();
  if (std::from_chars(zone.data(), end, endpoint.scope).ptr != end) {
    endpoint.scope = ::if_nametoindex(zone.c_str());
  }
  if (endpoint.scope == 0) return std::nullopt;
  return endpoint;
}

std::string ip_to_string(const Endpoint& endpoint) {
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  const int family = endpoint.family == Endpoint::Family::ipv6 ? AF_INET6 : AF_INET;
  std::string text = ::inet_ntop(family, endpoint.ip.data(), buffer.data(), buffer.size());
  if (endpoint.scope != 0) text += '%' + std::to_string(endpoint.scope);
  return text;
}

}  // namespace troupe
