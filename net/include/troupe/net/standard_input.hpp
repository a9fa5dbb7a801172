#pragma once

#include "troupe/core/posix.hpp"
#include "troupe/net/connection.hpp"

namespace troupe::net {

/// Standard input as a connection that can only be read, be it a terminal, a pipe or a file. It
/// reads ahead, so use one at a time. Destroying it leaves standard input open, in its former mode.
Connection standard_input();

}  // namespace troupe::net
