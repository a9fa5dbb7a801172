#include "drivers.hpp"

namespace troupe::detail {

std::unique_ptr<Driver> make_system_driver(DriverKind kind) {
  switch (kind) {
    case DriverKind::automatic:
    case DriverKind::epoll:
      return make_epoll_driver();
    case DriverKind::io_uring:
      return make_uring_driver();
    case DriverKind::poll:
      return make_poll_driver();
    case DriverKind::kqueue:
      return make_kqueue_driver();
    default:
      return nullptr;
  }
}

}  // namespace troupe::detail
