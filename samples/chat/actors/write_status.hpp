#pragma once

#include <string>
#include <utility>

#include "troupe/troupe.hpp"

namespace chat {

/// How a history's last write went. It logs when writes begin to fail and when they work again,
/// rather than for each one.
class WriteStatus {
 public:
  /// `error` is empty if the write worked.
  void note(std::string error) {
    if (error_.empty() && !error.empty()) troupe::log::error("cannot store messages: {}", error);
    if (!error_.empty() && error.empty()) troupe::log::info("messages are being stored again");
    error_ = std::move(error);
  }

  const std::string& error() const { return error_; }

 private:
  std::string error_;
};

}  // namespace chat
