#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "troupe/net/http/headers.hpp"
#include "troupe/net/options.hpp"

namespace troupe::net {

struct WebSocketOptions {
  /// A longer message from the peer closes the socket with `too_big`.
  std::size_t max_message_bytes = std::size_t{1024} * 1024;
  /// How often to look for silence, and to ping a peer that has been silent; `forever` for never.
  Delay ping_interval = std::chrono::seconds{30};
  /// For the peer's answer to a ping or a close.
  Delay answer_timeout = std::chrono::seconds{30};
  /// Subprotocols, best first.
  std::vector<std::string> protocols{};
  /// For a server: other sites whose pages may connect, as `https://example.com`, or `*` for all.
  /// Its own pages always may, and so may clients that send no Origin, which are not browsers.
  std::vector<std::string> origins{};
};

struct WebSocketClientOptions {
  /// Added to the handshake, such as Authorization or Origin.
  http::Headers headers{};
  WebSocketOptions websocket{};
  /// Its timeout covers the handshake too. With no filter, `wss://` uses `Tls::client()`.
  ConnectOptions connect{};
};

}  // namespace troupe::net
