#pragma once

#include <cstddef>
#include <string_view>

namespace troupe {

/// How many threads can run at once, given CPU affinity and a container's quota. At least 1.
unsigned usable_cores();

/// The name that debuggers and `top` show. The system may shorten it.
void name_this_thread(std::string_view name);

/// Asks the system to wake this thread on time, rather than when it is convenient.
void prepare_shard_thread();

/// How many descriptors this process may have open (`ulimit -n`).
std::size_t descriptor_limit();

}  // namespace troupe
