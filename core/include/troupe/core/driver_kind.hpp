#pragma once

#include <string_view>

namespace troupe {

/// The system interface through which a shard waits for I/O.
enum class DriverKind { automatic, epoll, io_uring, poll, kqueue, iocp };

/// Ignores letter case and surrounding spaces. Throws std::invalid_argument, listing the choices.
DriverKind parse_driver(std::string_view name);

std::string_view to_string(DriverKind kind);

}  // namespace troupe
