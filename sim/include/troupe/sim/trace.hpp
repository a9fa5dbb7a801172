#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>

#include "troupe/core/activity.hpp"
#include "troupe/core/id.hpp"
#include "troupe/timers/clock.hpp"

namespace troupe::sim {

/// The end of a run's story: each message as it reaches its actor, and what the network did.
class Trace {
 public:
  explicit Trace(std::size_t kept_lines = 100) : kept_lines_(kept_lines) {}

  /// One line for each entry, oldest first, with its virtual time.
  [[nodiscard]] std::string to_string() const;
  /// A hash of every entry, kept or not. Runs with the same fingerprint were the same run.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

  void add_message(Instant time, detail::Activity activity, Id actor);
  void add_note(Instant time, std::string note);

 private:
  struct Entry {
    Instant time;
    detail::Activity activity{};
    Id actor{};
    std::string note{};
  };

  void add(Entry entry, std::string_view text);

  std::size_t kept_lines_;
  std::deque<Entry> entries_;
  std::uint64_t count_ = 0;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace troupe::sim
