#include "posix/system_calls.hpp"
#include "sockets/socket_address.hpp"

namespace troupe::detail {
namespace {

class LookupErrors final : public std::error_category {
 public:
  const char* name() const noexcept override { return "name lookup"; }
  std::string message(int code) const override { return ::gai_strerror(code); }
  std::error_condition default_error_condition(int /*code*/) const noexcept override {
    return std::errc::host_unreachable;
  }
};

}  // namespace

std::error_code lookup_error(int code) {
  // Never destroyed, since a static Runtime shuts down late.
  static const auto& lookup_errors = *new LookupErrors;
  return code == EAI_SYSTEM ? last_error() : std::error_code{code, lookup_errors};
}

}  // namespace troupe::detail
