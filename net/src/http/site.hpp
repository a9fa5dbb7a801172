#pragma once

#include <variant>

#include "troupe/net/http/routes.hpp"

namespace troupe::detail {

/// Takes requests to their handlers. It never changes, so all shards share it.
class HttpSite {
 public:
  using Outcome = std::variant<net::http::Response, Task<net::http::Response>>;

  explicit HttpSite(net::http::Routes routes) : routes_(std::move(routes)) {}

  /// Throws what the handler throws. A task may refer to `request` and to this object.
  Outcome answer(net::http::Request& request) const;

 private:
  net::http::Routes routes_;
};

/// A response that never changes, and so can be cached.
class FixedResponse {
 public:
  explicit FixedResponse(net::http::Response response);
  net::http::Response operator()(const net::http::Request& request) const;

 private:
  net::http::Response response_;
};

}  // namespace troupe::detail
