#include "drivers.hpp"

namespace troupe::detail {

std::unique_ptr<Driver> make_system_driver(DriverKind kind) {
  return kind == DriverKind::automatic || kind == DriverKind::poll ? make_poll_driver() : nullptr;
}

}  // namespace troupe::detail
