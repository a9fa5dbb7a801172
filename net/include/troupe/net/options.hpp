#pragma once

#include <chrono>
#include <cstddef>
#include <memory>

#include "troupe/net/address.hpp"
#include "troupe/net/filter.hpp"
#include "troupe/timers/clock.hpp"

namespace troupe::net {

struct ConnectionOptions {
  /// The connection fails once this much output has piled up behind what the peer has not read.
  std::size_t write_limit = std::size_t{16} * 1024 * 1024;
  /// The most input that a framer with no `max_bytes` of its own may leave unframed.
  std::size_t read_limit = std::size_t{16} * 1024 * 1024;
  /// The connection fails if no byte moves either way for this long.
  Delay idle_timeout = forever;
  /// A destroyed connection drops its unsent output if the peer takes none of it for this long.
  Delay close_timeout = std::chrono::seconds{30};
  /// The silence after which TCP probes for a peer that has vanished; `forever` turns that off.
  Delay keep_alive = std::chrono::seconds{60};
  /// Writes are gathered anyway, so the kernel need not hold small ones back.
  bool no_delay = true;
  std::shared_ptr<const FilterFactory> filter{};
};

struct ServeOptions {
  Address address;
  /// Further clients are closed at once, until one has left.
  std::size_t max_connections = 1'000'000;
  ConnectionOptions connection{};
};

struct ConnectOptions {
  /// For the lookup, all addresses and a filter's handshake together.
  Delay timeout = std::chrono::seconds{10};
  ConnectionOptions connection{};
};

}  // namespace troupe::net
