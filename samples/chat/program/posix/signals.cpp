#include "program/signals.hpp"

#include <csignal>

namespace chat {

void ignore_needless_signals() {
  for (const int number : {SIGPIPE, SIGXFSZ, SIGHUP}) std::signal(number, SIG_IGN);
}

troupe::net::Signals reload_requests() { return {SIGHUP}; }

}  // namespace chat
