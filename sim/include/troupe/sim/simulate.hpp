#pragma once

#include <utility>

#include "troupe/actors/runtime.hpp"
#include "troupe/core/errors.hpp"
#include "troupe/sim/options.hpp"
#include "troupe/sim/trace.hpp"

namespace troupe {
namespace sim {

/// The app has not ended, and nothing more can happen or a limit of the run has passed. The message
/// says who waits for whom.
class NoProgress : public Error {
 public:
  using Error::Error;
};

}  // namespace sim

namespace detail {

void simulate_to_end(const sim::Options& options, Task<> app);

}  // namespace detail

/// As `run`, but on this thread, in virtual time and over an in-memory network, with the seed
/// deciding how shards, pool jobs and sockets interleave. It throws the first of these that there
/// is: a failure that nobody watched, `NoProgress`, the app's exception, `ShutdownTimeout`.
template <App F>
detail::AppValue<F> simulate(const sim::Options& options, F&& app) {
  return detail::drive_app(app,
                           [&](Task<> task) { detail::simulate_to_end(options, std::move(task)); });
}

template <App F>
detail::AppValue<F> simulate(F&& app) {
  return simulate(sim::Options{}, app);
}

}  // namespace troupe
