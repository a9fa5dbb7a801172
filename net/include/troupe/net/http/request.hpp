#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "troupe/core/bytes.hpp"
#include "troupe/net/address.hpp"
#include "troupe/net/http/headers.hpp"

namespace troupe::net::http {

/// A whole request. It owns its contents, so it can be kept or sent to an actor.
struct Request {
  std::string method;
  std::string target;  ///< the path and the query, as sent
  Headers headers{};
  Bytes body{};
  /// What the route's `{name}` parts matched, decoded.
  std::vector<std::pair<std::string, std::string>> params{};
  /// The other end of the connection, which may be a proxy.
  std::optional<Address> remote_address{};

  /// As sent, without the query.
  std::string_view path() const { return std::string_view{target}.substr(0, target.find('?')); }
  /// Throws `Misuse` if the route has no such part.
  const std::string& param(std::string_view name) const;
  /// The first value of a query parameter, decoded.
  std::optional<std::string> query(std::string_view name) const;
};

}  // namespace troupe::net::http
