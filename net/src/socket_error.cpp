#include "socket_error.hpp"

#include <fmt/format.h>

#include "troupe/core/platform.hpp"

namespace troupe::detail {

std::string describe_socket_error(std::error_code error) {
  if (error != std::errc::too_many_files_open) return error.message();
  return fmt::format("{} (the limit, ulimit -n, is {})", error.message(), descriptor_limit());
}

}  // namespace troupe::detail
