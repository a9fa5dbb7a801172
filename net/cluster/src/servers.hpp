#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace troupe::cluster::detail {

struct Server {
  std::string url;
  std::string host;
  std::string label;  ///< the URL without credentials, for logs and errors
  bool wants_tls = false;
};

/// Splits `Options::url`. Throws `Unavailable` rather than let the library guess at a host.
std::vector<Server> parse_servers(std::string_view urls);

}  // namespace troupe::cluster::detail
