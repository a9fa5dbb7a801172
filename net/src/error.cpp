#include "troupe/net/error.hpp"

#include <string>

namespace troupe::net {
namespace {

class ConnectionErrors final : public std::error_category {
 public:
  const char* name() const noexcept override { return "troupe::net"; }

  std::string message(int code) const override {
    switch (static_cast<Error>(code)) {
      case Error::aborted:
        return "the connection was aborted on this side";
      case Error::idle_timeout:
        return "nothing was sent or received within idle_timeout";
      case Error::close_timeout:
        return "the peer read nothing within close_timeout";
      case Error::write_limit:
        return "the peer does not read, and unsent output passed write_limit";
      case Error::read_limit:
        return "unframed input passed read_limit";
      case Error::line_too_long:
        return "a line is longer than max_bytes";
      case Error::frame_too_long:
        return "a frame is too long";
      case Error::truncated_frame:
        return "input ended in the middle of a message";
      case Error::bad_input:
        return "the framer refused the input";
      case Error::shutting_down:
        return "the runtime is shutting down";
    }
    return "unknown error";
  }
};

}  // namespace

std::error_code make_error_code(Error error) {
  // Never destroyed, since a static Runtime shuts down late.
  static const auto& category = *new ConnectionErrors;
  return {static_cast<int>(error), category};
}

}  // namespace troupe::net
