#pragma once

#include <cstdint>

namespace costs {

/// Calls of `operator new` so far, on all threads. This program replaces it to count them.
std::int64_t allocations();
/// Bytes that are allocated now.
std::int64_t live_bytes();

}  // namespace costs
