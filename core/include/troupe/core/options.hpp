#pragma once

#include <chrono>
#include <cstdint>

#include "troupe/core/driver_kind.hpp"
#include "troupe/timers/clock.hpp"

namespace troupe {

struct Options {
  /// At most `max_shards`. Zero means one for each core that the process may use.
  unsigned shards = 0;
  DriverKind driver = DriverKind::automatic;
  /// The most threads that run blocking jobs. They start on demand.
  unsigned pool_threads = 16;
  /// How long shutdown may take before it gives up with `ShutdownTimeout`.
  Delay shutdown_timeout = std::chrono::seconds{10};
  /// How many messages may wait for one actor before it fails with `MailboxOverflow`.
  std::uint32_t mailbox_limit = 1U << 20;
  /// How long one handler may hold a shard before that is logged. `forever` turns the report off.
  Delay stall_limit = std::chrono::seconds{1};
};

}  // namespace troupe
