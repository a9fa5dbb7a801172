#pragma once

#include <span>

#include "troupe/core/driver.hpp"

namespace troupe::detail {

/// Writes each of these signals to `pipe` until its read end, which is the result, is closed.
Handle route_signals(std::span<const int> numbers, Pipe pipe);

}  // namespace troupe::detail
