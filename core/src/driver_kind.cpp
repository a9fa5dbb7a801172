#include "troupe/core/driver_kind.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cctype>
#include <stdexcept>
#include <string>

namespace troupe {
namespace {

constexpr std::array<std::string_view, 6> driver_names{"automatic", "epoll",  "io_uring",
                                                       "poll",      "kqueue", "iocp"};

}  // namespace

DriverKind parse_driver(std::string_view name) {
  std::string plain;
  for (const unsigned char letter : name) {
    if (std::isspace(letter) != 0) continue;
    plain += letter == '-' ? '_' : static_cast<char>(std::tolower(letter));
  }
  if (plain == "auto") return DriverKind::automatic;
  for (std::size_t index = 0; index < driver_names.size(); ++index) {
    if (driver_names[index] == plain) return static_cast<DriverKind>(index);
  }
  throw std::invalid_argument(fmt::format("there is no driver called '{}'; choose one of: {}", name,
                                          fmt::join(driver_names, ", ")));
}

std::string_view to_string(DriverKind kind) {
  return driver_names.at(static_cast<std::size_t>(kind));
}

}  // namespace troupe
