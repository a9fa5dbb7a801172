#pragma once

#include "troupe/core/task.hpp"

namespace troupe {

/// Waits for SIGINT or SIGTERM. They are caught from the call on, so call it before announcing that
/// the service is up, and await it afterwards. Once the wait has ended or is cancelled they have
/// their former handlers back, so a second Ctrl-C ends a slow shutdown.
Task<> shutdown_signal();

}  // namespace troupe
