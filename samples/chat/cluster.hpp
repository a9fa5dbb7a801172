#pragma once

// The chat across machines. with_cluster/ has it; without_cluster/ says that this build does not.

#include "actors/house.hpp"
#include "settings.hpp"

namespace chat {

/// Joins the nodes that share `settings.nats`.
troupe::Task<House> open_in_cluster(Settings settings);

/// Copies the SQLite history in `settings.data` to the cluster's, and prints how much there was. If
/// it is interrupted, running it again goes on where it was.
troupe::Task<> import_history(Settings settings);

}  // namespace chat
