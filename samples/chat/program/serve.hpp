#pragma once

#include "program/command_line.hpp"
#include "troupe/core/task.hpp"

namespace chat {

/// Starts the service, prints its addresses, and returns on SIGINT or SIGTERM. It throws if the
/// service cannot go on. On SIGHUP it reads `arguments`, and the files that they name, again.
troupe::Task<> serve(Settings settings, Arguments arguments);

}  // namespace chat
