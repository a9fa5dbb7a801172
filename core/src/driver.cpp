#include "troupe/core/driver.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>

#include "drivers.hpp"
#include "troupe/core/shard/host_process.hpp"

namespace troupe {
namespace {

DriverKind driver_from_environment() {
  const char* name = std::getenv("TROUPE_DRIVER");
  if (name == nullptr || *name == '\0') return DriverKind::automatic;
  try {
    return parse_driver(name);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("TROUPE_DRIVER: {}", error.what()));
  }
}

}  // namespace

std::unique_ptr<Driver> make_driver(DriverKind kind) {
  if (kind == DriverKind::automatic) kind = driver_from_environment();
  detail::fill_standard_streams();
  if (auto driver = detail::make_system_driver(kind)) return driver;
  throw std::runtime_error(fmt::format("this system has no {} driver", to_string(kind)));
}

}  // namespace troupe
