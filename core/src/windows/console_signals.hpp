#pragma once

#include <span>

#include "troupe/core/driver.hpp"

namespace troupe::detail {

/// Writes the console's events to `pipe`, as signals, until its read end, which is the result, is
/// closed. Ctrl-C is SIGINT; Ctrl-Break, closing the console and shutting down are SIGTERM.
Handle route_console_signals(std::span<const int> numbers, Pipe pipe);

}  // namespace troupe::detail
