#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "actors/directory.hpp"
#include "actors/doorkeeper.hpp"
#include "actors/history.hpp"
#include "actors/room.hpp"
#include "troupe/troupe.hpp"

namespace chat {

/// The service is about to stop, so sessions finish the lines that they have, whatever the rate.
struct LastOrders {};

/// For /metrics. Sessions on every shard add to it.
struct Tally {
  std::atomic<std::uint64_t> stored = 0;
  std::atomic<std::uint64_t> failed = 0;
};

/// All that a session needs to know of the rest of the service. It never changes.
struct House {
  History history;
  Rooms rooms;
  Directory directory;
  troupe::Ref<Doorkeeper> doorkeeper;  ///< empty if there is no password
  troupe::Topic<LastOrders> last_orders;
  std::shared_ptr<Tally> tally = std::make_shared<Tally>();
  unsigned rate = 0;
};

using SharedHouse = std::shared_ptr<const House>;

}  // namespace chat
