#include "program/signals.hpp"

namespace chat {

void ignore_needless_signals() {}

troupe::net::Signals reload_requests() {
  return troupe::net::Signals(std::initializer_list<int>{});
}

}  // namespace chat
