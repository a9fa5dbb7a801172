#include "storage/home_path.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>

namespace chat {

std::string with_home_expanded(const std::string& path) {
  if (path == "~" || path.starts_with("~/")) {
    const char* home = std::getenv("HOME");
    if (home != nullptr && *home != '\0') return home + path.substr(1);
    throw std::invalid_argument(fmt::format("write {} in full, since HOME is not set", path));
  }
  if (path.starts_with('~') || path.starts_with('$')) {
    throw std::invalid_argument(
        fmt::format("only ~/ is expanded: write {0} in full, or ./{0} if that is its name", path));
  }
  return path;
}

}  // namespace chat
