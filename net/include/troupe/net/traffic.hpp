#pragma once

#include <cstdint>

namespace troupe::net {

/// Counts of stream connections, since the runtime started. Bytes are as on the wire.
struct Traffic {
  std::uint64_t accepted = 0;
  std::uint64_t refused = 0;  ///< at `max_connections`
  std::uint64_t connected = 0;
  std::uint64_t open = 0;     ///< now, counted from their first I/O
  std::uint64_t cut_off = 0;  ///< for not reading: at `write_limit` or `close_timeout`
  std::uint64_t bytes_received = 0;
  std::uint64_t bytes_sent = 0;
};

/// Of the calling shard.
Traffic shard_traffic();

}  // namespace troupe::net
