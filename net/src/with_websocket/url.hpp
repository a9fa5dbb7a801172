#pragma once

#include <string>
#include <string_view>

#include "troupe/net/address.hpp"

namespace troupe::detail {

struct WebSocketUrl {
  bool is_secure;
  net::Address address;
  std::string host;    ///< for the Host header
  std::string target;  ///< the path and the query, with nothing that could end the request line
};

/// Throws std::invalid_argument, saying what is wrong.
WebSocketUrl parse_websocket_url(std::string_view url);

}  // namespace troupe::detail
