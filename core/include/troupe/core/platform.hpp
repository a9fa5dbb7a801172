#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <system_error>

namespace troupe {

/// How many threads can run at once, given CPU affinity and a container's quota. At least 1.
unsigned usable_cores();

/// The name that debuggers and `top` show. The system may shorten it.
void name_this_thread(std::string_view name);

/// Asks the system to wake this thread on time, rather than when it is convenient.
void prepare_shard_thread();

/// The core that this thread is on, or nothing where the system does not say.
std::optional<unsigned> current_core();
/// Moves this thread to another of the cores that it may use, without tying it to that one.
void leave_current_core();

/// How many descriptors this process may have open (`ulimit -n`).
std::size_t descriptor_limit();

/// Raises that limit as far as the system allows. A server calls it once, since the usual default
/// is 1024. It is left to the program because `select` cannot cope with larger descriptors.
void raise_descriptor_limit();

/// As `make_error_code`, but with a message on every system: MinGW has none for socket errors.
std::error_code socket_error_code(std::errc meaning);

}  // namespace troupe
