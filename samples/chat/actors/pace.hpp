#pragma once

#include <algorithm>
#include <chrono>

#include "troupe/troupe.hpp"

namespace chat {

/// Holds a client to so many lines a second, after a burst of two seconds' worth.
class Pace {
 public:
  /// A `rate` of 0 is unlimited.
  explicit Pace(unsigned rate) {
    if (rate > 0) cost_ = troupe::Duration{std::chrono::seconds{1}} / rate;
  }

  /// How long the next line has to wait. If that is zero, the line is counted.
  troupe::Duration take() {
    if (cost_ == troupe::Duration{}) return {};
    const troupe::Instant now = troupe::now();
    const troupe::Instant paid_until = std::max(paid_until_, now) + cost_;
    if (paid_until > now + burst) return paid_until - (now + burst);
    paid_until_ = paid_until;
    return {};
  }

 private:
  static constexpr std::chrono::seconds burst{2};

  troupe::Duration cost_{};
  troupe::Instant paid_until_{};
};

}  // namespace chat
