#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <string_view>

#include "troupe/core/log.hpp"

namespace troupe::cluster::detail {

/// Counts one kind of loss, from any thread, and logs each time that the count doubles.
class Loss {
 public:
  explicit Loss(std::string_view name) : name_(name) {}

  void add(std::uint64_t count, std::string_view why) {
    const std::uint64_t before = count_.fetch_add(count, std::memory_order_relaxed);
    if (std::bit_width(before) == std::bit_width(before + count)) return;
    log::warning("cluster message {}: {} ({} so far)", name_, why, before + count);
  }

  [[nodiscard]] std::uint64_t count() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::string_view name_;
  std::atomic<std::uint64_t> count_ = 0;
};

/// What `Counters` is a snapshot of.
struct Tally {
  std::atomic<std::uint64_t> sent = 0;
  std::atomic<std::uint64_t> reconnections = 0;
  Loss unsent{"not sent"};
  Loss unconfirmed{"perhaps lost"};
  Loss undeliverable{"not delivered"};
  Loss rejected{"rejected"};
  Loss dropped{"dropped"};
};

}  // namespace troupe::cluster::detail
