#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "troupe/core/future.hpp"
#include "troupe/core/task.hpp"

namespace troupe::cluster {

namespace detail {
namespace core = troupe::detail;
struct NodeState;
}  // namespace detail

struct Options {
  /// `nats://HOST:PORT` or `tls://HOST:PORT`; several of them, separated by commas. No default.
  std::string url{};
  /// Nodes meet only those of the same cluster. Up to 32 of `a-z 0-9 -`.
  std::string cluster = "main";

  std::string user{};
  std::string password{};
  std::string token{};
  std::string credentials_file{};  ///< a `.creds` file, with a user's JWT and seed

  /// Naming any of these files requires TLS. Without `ca_file`, the system's roots are trusted.
  std::string ca_file{};
  std::string certificate_file{};
  std::string key_file{};

  /// How often a watch asks for a sign of life. Three misses in a row end it.
  Delay heartbeat = std::chrono::seconds{1};
  /// How long the leases of a silent node last. The cluster's first node fixes it for all.
  Delay lease_time = std::chrono::seconds{10};
  /// How long the server may be silent before the node reconnects. JetStream gets twice as long.
  Delay server_timeout = std::chrono::seconds{4};
  /// How many servers keep each stream and lease: 1, or 3 or 5 where NATS is itself a cluster.
  unsigned replicas = 1;

  /// What may wait for the server, also while it is away.
  std::size_t send_buffer_bytes = 16 << 20;
  /// What may wait for each shard, and for each overloaded actor.
  std::size_t receive_buffer_bytes = 32 << 20;
};

/// Messages since the node connected. Each kind of loss is also logged, at a bounded rate.
struct Counters {
  std::uint64_t sent = 0;           ///< the server has confirmed that it got them
  std::uint64_t unsent = 0;         ///< the send buffer was full, or the node ended first
  std::uint64_t unconfirmed = 0;    ///< under way when the connection broke, so perhaps lost
  std::uint64_t undeliverable = 0;  ///< sent to a name that nobody had, or that refused them
  std::uint64_t rejected = 0;       ///< received, but malformed, too large, too deep or unknown
  std::uint64_t dropped = 0;        ///< NATS messages that found a receive buffer full
  std::uint64_t reconnections = 0;
};

/// This runtime's place in a cluster: a copyable handle, for any of its shards. The connection is
/// kept up, for as long as it takes, until the runtime ends.
class Node {
 public:
  /// Throws `Unavailable`, saying why, if the first attempt fails.
  static Task<Node> connect(Options options);

  /// Different for each node, and each time that it starts.
  [[nodiscard]] const std::string& id() const;
  [[nodiscard]] bool is_connected() const;
  [[nodiscard]] Counters counters() const;

  /// Ready once the server has all that this shard has sent. It throws `Unavailable` if the
  /// connection breaks meanwhile, and `Timeout` if the server stays away.
  Future<> flush() const;

  [[nodiscard]] detail::NodeState& state() const { return *state_; }

 private:
  explicit Node(std::shared_ptr<detail::NodeState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::NodeState> state_;
};

}  // namespace troupe::cluster
