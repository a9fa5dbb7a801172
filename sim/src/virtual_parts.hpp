#pragma once

#include <cstdint>
#include <memory>

#include "timeline.hpp"
#include "troupe/core/shard/parts.hpp"
#include "troupe/sim/options.hpp"

namespace troupe::detail {

/// Delays each block at random, keeping only the order of each pair of shards.
std::unique_ptr<Exchange> make_virtual_exchange(Timeline& timeline, unsigned shards);

/// Runs each job on the simulation's thread, at a random time.
std::unique_ptr<Pool> make_virtual_pool(Timeline& timeline, const sim::Options& options);

}  // namespace troupe::detail
