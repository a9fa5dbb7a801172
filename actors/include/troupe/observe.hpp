#pragma once

// Seeing inside a running system. Nothing here costs anything until it is called.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "troupe/core/id.hpp"
#include "troupe/core/metrics.hpp"
#include "troupe/core/task.hpp"
#include "troupe/timers/clock.hpp"

namespace troupe {

/// Every shard's counters, labelled with its number. A shard that has not answered within `limit`
/// has only `troupe_shard_up`, at 0, and `troupe_stalls_total`, so one that is stuck hides no
/// other.
Task<Metrics> metrics(Delay limit = std::chrono::seconds{1});

enum class ActorState : std::uint8_t {
  starting,    ///< not built yet, or still in `Started`
  idle,        ///< between messages
  suspended,   ///< a handler is in a `co_await`
  stopping,    ///< has been told to stop, has failed or has been killed
  restarting,  ///< between two lives
};

struct ActorInfo {
  Id id;
  std::string type;  ///< empty until it is built
  ActorState state = ActorState::idle;
  std::size_t queued = 0;  ///< messages that wait for it alone, stashed ones too
  bool is_overloaded = false;
  std::string handling;            ///< the message of its suspended handler, if any
  std::string awaits;              ///< what that handler waits for
  std::vector<std::string> tasks;  ///< what each task that it started waits for
};

/// One line, such as `Till#0.3.0 suspended, 2 queued; handling Pay, waits for ...`.
std::string to_string(const ActorInfo& actor);

/// The live actors, shard by shard. Throws `Timeout` if a shard has not answered within `limit`.
Task<std::vector<ActorInfo>> list_actors(Delay limit = std::chrono::seconds{5});

namespace detail {

/// Includes the unseen actor that stands for the app, if asked.
std::vector<ActorInfo> actors_of_this_shard(bool with_app);

}  // namespace detail
}  // namespace troupe
