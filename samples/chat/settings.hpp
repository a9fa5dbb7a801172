#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "troupe/net/address.hpp"

namespace chat {

/// With a `url`, history and nicks are shared with every node of the same `cluster`.
struct NatsSettings {
  std::string url{};
  std::string cluster = "chat";
  std::string user{};
  std::string password{};
  std::string credentials_file{};
  std::string ca_file{};
  std::string cert_file{};
  std::string key_file{};
  unsigned replicas = 1;
  /// How long a dead node's nicks stay taken.
  std::chrono::seconds lease_time{6};
};

struct Settings {
  troupe::net::Address tcp = "127.0.0.1:7000";
  troupe::net::Address http = "127.0.0.1:8080";
  /// The folder of the history. Without one, history is kept in memory.
  std::filesystem::path data{};
  /// Without one, nothing is ever deleted.
  std::optional<std::chrono::days> retention{};

  /// Lines a second for each client; 0 is unlimited.
  unsigned rate = 20;
  std::size_t max_connections = 100'000;  ///< on each port
  std::size_t max_rooms = 10'000;

  std::string tls_cert{};
  std::string tls_key{};
  std::string password{};
  /// Sites whose pages may open the WebSocket, besides the one that the request names as its host.
  std::vector<std::string> origins{};

  NatsSettings nats{};
};

}  // namespace chat
