#pragma once

#include <system_error>
#include <type_traits>

namespace troupe::net {

/// Why Troupe, rather than the system, ended a connection. Compare it with `Closed::error`.
enum class Error {
  aborted = 1,
  idle_timeout,
  close_timeout,
  write_limit,
  read_limit,
  line_too_long,
  frame_too_long,
  truncated_frame,
  bad_input,
  shutting_down,
};

std::error_code make_error_code(Error error);

}  // namespace troupe::net

template <>
struct std::is_error_code_enum<troupe::net::Error> : std::true_type {};
