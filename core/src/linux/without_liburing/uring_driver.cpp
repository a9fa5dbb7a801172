#include <stdexcept>

#include "drivers.hpp"

namespace troupe::detail {

std::unique_ptr<Driver> make_uring_driver() {
  throw std::runtime_error(
      "the io_uring driver was left out of this build: install liburing (Debian: liburing-dev) and "
      "build Troupe again, or use the epoll driver");
}

}  // namespace troupe::detail
