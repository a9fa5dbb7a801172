#include "drivers.hpp"

namespace troupe::detail {

std::unique_ptr<Driver> make_system_driver(DriverKind kind) {
  if (kind == DriverKind::automatic || kind == DriverKind::kqueue) return make_kqueue_driver();
  return kind == DriverKind::poll ? make_poll_driver() : nullptr;
}

}  // namespace troupe::detail
