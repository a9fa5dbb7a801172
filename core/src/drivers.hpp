#pragma once

#include <memory>

#include "troupe/core/driver.hpp"

namespace troupe::detail {

/// Each system defines this. It is null if the system has no such driver.
std::unique_ptr<Driver> make_system_driver(DriverKind kind);

std::unique_ptr<Driver> make_poll_driver();
std::unique_ptr<Driver> make_epoll_driver();
std::unique_ptr<Driver> make_uring_driver();
std::unique_ptr<Driver> make_kqueue_driver();

}  // namespace troupe::detail
