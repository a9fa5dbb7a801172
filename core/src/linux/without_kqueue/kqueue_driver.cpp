#include <stdexcept>

#include "drivers.hpp"

namespace troupe::detail {

std::unique_ptr<Driver> make_kqueue_driver() {
  throw std::runtime_error(
      "this system has no kqueue driver: on Linux it needs a build of Troupe with libkqueue");
}

}  // namespace troupe::detail
