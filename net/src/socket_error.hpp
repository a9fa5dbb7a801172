#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace troupe::detail {

/// A std::system_error whose text is exactly `reason`, with nothing added to it.
class SocketError final : public std::system_error {
 public:
  SocketError(std::error_code code, const std::string& reason)
      : std::system_error(code), reason_(reason) {}
  const char* what() const noexcept override { return reason_.what(); }

 private:
  std::runtime_error reason_;  // copying it cannot throw
};

/// The error's message, and the limit that was hit if it is the one on descriptors.
std::string describe_socket_error(std::error_code error);

}  // namespace troupe::detail
