#pragma once

#include "troupe/net/signals.hpp"

namespace chat {

/// From now on, a write to a pipe with no reader or past the limit on a file's size merely fails,
/// and SIGHUP does nothing while nobody is waiting for it.
void ignore_needless_signals();

/// SIGHUP, where there is one.
troupe::net::Signals reload_requests();

}  // namespace chat
