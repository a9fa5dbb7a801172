#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "troupe/net/connection.hpp"
#include "troupe/net/options.hpp"

namespace troupe::net {

/// Looks a name up on the pool, and gives its IP addresses, best first, with the same port. Any
/// other address comes back as it is. Throws std::system_error or `Timeout`.
Task<std::vector<Address>> resolve(Address address, Delay timeout = std::chrono::seconds{10});

/// Tries each address of the host in turn. Throws std::system_error, naming every failure, or
/// `Timeout`. Cancelling it closes the attempt.
Task<Connection> connect(Address address, ConnectOptions options = {});

struct ReconnectOptions {
  Delay first_delay = std::chrono::milliseconds{100};
  Delay max_delay = std::chrono::seconds{10};
  ConnectOptions connect{};
};

/// Connects to one address again and again. The pause between attempts doubles, with jitter, up to
/// `max_delay`. It shrinks again only once a connection has lasted that long, so a server that
/// accepts and hangs up is not hammered either.
class Reconnector {
 public:
  explicit Reconnector(Address address, ReconnectOptions options = {})
      : address_(std::move(address)), options_(std::move(options)) {}

  /// Tries until it succeeds or is cancelled, and logs the first failure. This object must outlive
  /// the wait.
  Task<Connection> connect();

 private:
  Duration next_pause();

  Address address_;
  ReconnectOptions options_;
  Duration ceiling_{};
  std::optional<Instant> connected_at_;
};

}  // namespace troupe::net
