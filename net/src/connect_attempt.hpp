#pragma once

#include <vector>

#include "troupe/core/handle.hpp"
#include "troupe/core/task.hpp"
#include "troupe/net/address.hpp"
#include "troupe/timers/clock.hpp"

namespace troupe::detail {

/// Tries the `candidates` that `address` resolved to in turn, until one accepts.
Task<Handle> connect_to_first(net::Address address, std::vector<net::Address> candidates,
                              Instant deadline);

}  // namespace troupe::detail
