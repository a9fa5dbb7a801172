#pragma once

#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "socket_headers.hpp"  // from posix/ or windows/
#include "troupe/core/endpoint.hpp"

namespace troupe::detail {

/// An Endpoint as the system wants it.
struct SocketAddress {
  SocketAddress() = default;
  /// Throws std::system_error if a Unix socket's path is too long.
  explicit SocketAddress(const Endpoint& endpoint);

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  int family() const { return storage.ss_family; }
  std::optional<Endpoint> to_endpoint() const;

  sockaddr_storage storage{};
  socklen_t length = sizeof storage;
};

/// A `NameLookup` that asks the system's resolver.
std::vector<Endpoint> look_up_name(const std::string& host);

/// What `getaddrinfo` means by the code that it has just returned. Each system defines this.
std::error_code lookup_error(int code);

}  // namespace troupe::detail
