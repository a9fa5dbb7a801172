#pragma once

#include <fmt/format.h>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "troupe/core/endpoint.hpp"

namespace troupe::net {

/// Where to listen or connect: `127.0.0.1:80`, `[::1]:80`, `example.com:80` or `unix:PATH`.
class Address {
 public:
  Address() : Address(Endpoint{}) {}
  /// Ignores surrounding spaces and a leading `tcp://`. Throws std::invalid_argument, saying what
  /// is wrong.
  template <std::convertible_to<std::string_view> Text>
  Address(const Text& text) : Address(parse(text)) {}
  /// `host` is a name or an IP address.
  Address(std::string_view host, std::uint16_t port);
  Address(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  /// The name in lower case, the IP address without brackets, or the path.
  std::string host() const;
  std::uint16_t port() const { return endpoint_.port; }
  bool is_unix() const { return endpoint_.family == Endpoint::Family::local; }
  /// Nothing if it is a name, which `resolve` has yet to look up.
  std::optional<Endpoint> endpoint() const;

  /// Parses back to the same address.
  std::string to_string() const;

  friend bool operator==(const Address&, const Address&) = default;

 private:
  static Address parse(std::string_view text);

  std::string name_;
  Endpoint endpoint_;  // with a name, only its port counts
};

}  // namespace troupe::net

template <>
struct fmt::formatter<troupe::net::Address> : formatter<string_view> {
  auto format(const troupe::net::Address& address, format_context& context) const {
    return formatter<string_view>::format(address.to_string(), context);
  }
};
