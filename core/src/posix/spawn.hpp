#pragma once

#include <sys/types.h>

#include "troupe/core/posix.hpp"

namespace troupe::detail {

/// Starts the program with three descriptors and default signal handling, or throws
/// std::system_error. The caller must reap it.
pid_t spawn_program(Launch& launch);

}  // namespace troupe::detail
