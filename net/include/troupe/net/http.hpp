#pragma once

#ifdef TROUPE_WITHOUT_BOOST
#error "HTTP needs Boost.Beast (Debian: libboost-dev), and this Troupe was built without it"
#endif

#include <chrono>
#include <cstddef>

#include "troupe/net.hpp"
#include "troupe/net/http/routes.hpp"

namespace troupe::net::http {

struct Limits {
  /// The request line and all headers; past it, 431.
  std::size_t max_head_bytes = std::size_t{32} * 1024;
  /// Past it, 413.
  std::size_t max_body_bytes = std::size_t{8} * 1024 * 1024;
  /// For the whole head, from its first byte; then 408.
  Delay head_timeout = std::chrono::seconds{10};
  /// For the whole body; then 408.
  Delay body_timeout = std::chrono::seconds{60};
  /// For a handler that suspends. Then it is cancelled, and the client gets 504.
  Delay handler_timeout = std::chrono::seconds{30};
  /// A connection with no request under way is closed after this long.
  Delay idle_timeout = std::chrono::seconds{75};
};

/// Serves HTTP/1.1 on all shards. A connection's requests are handled one at a time, in order. If a
/// handler throws `Refused` the client gets 400 with its text; `Timeout` gives 504, `ActorGone` 503
/// and anything else 500, and those are logged.
Task<Server> serve(ServeOptions options, Routes routes, Limits limits = {});
Task<Server> serve(Address address, Routes routes, Limits limits = {});

}  // namespace troupe::net::http
