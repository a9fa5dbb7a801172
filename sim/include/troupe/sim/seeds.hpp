#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "troupe/sim/simulate.hpp"

namespace troupe::sim {

struct FailingSeed {
  std::uint64_t seed = 0;
  std::string error;
  std::string trace;
};

/// Calls `trial` with `options` and each of `count` seeds, from `options.seed` on, until it throws.
/// `trial` is to pass the options on to `simulate`. The environment overrides the seeds:
/// TROUPE_SEED=7 is that one alone, and TROUPE_SEED=1000..1999 is that range.
std::optional<FailingSeed> find_failing_seed(std::uint64_t count, Options options,
                                             const std::function<void(const Options&)>& trial);

template <App F>
std::optional<FailingSeed> find_failing_seed(std::uint64_t count, const Options& options, F&& app) {
  return find_failing_seed(count, options,
                           [&](const Options& each) { static_cast<void>(simulate(each, app)); });
}

}  // namespace troupe::sim
