#pragma once

#include <string>
#include <system_error>

namespace troupe::detail {

/// A category of error codes, given its name and the words for each code.
class ErrorCategory final : public std::error_category {
 public:
  ErrorCategory(const char* name, std::string (*describe)(int))
      : name_(name), describe_(describe) {}

  const char* name() const noexcept override { return name_; }
  std::string message(int code) const override { return describe_(code); }

 private:
  const char* name_;
  std::string (*describe_)(int);
};

}  // namespace troupe::detail
