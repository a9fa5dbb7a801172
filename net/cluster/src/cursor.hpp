#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "inlet.hpp"
#include "jetstream.hpp"
#include "troupe/core/waiter.hpp"

namespace troupe::cluster::detail {

/// Reads one subject of a stream in order, through a JetStream consumer of its own. The position is
/// kept here and nothing is acknowledged. On any doubt (a number skipped, silence, a broken
/// connection) the consumer is dropped, and a new one starts after the last entry that came.
class Cursor {
 public:
  /// A `foreground` cursor reads what is there, and fails if JetStream is away. A `background` one
  /// waits for more, and for JetStream.
  Cursor(RawStream stream, std::string subject, std::uint64_t after, Urgency urgency);
  Cursor(const Cursor&) = delete;
  ~Cursor();

  /// Gives how many entries lie ahead.
  Task<std::uint64_t> open();
  /// Empty only when a `foreground` cursor has come to the end.
  Task<RawEntries> next();

  /// This shard has appended that entry, so shutdown waits for a follower to get it.
  void expect(std::uint64_t sequence);
  [[nodiscard]] bool is_owed_entries() const { return is_reading_ && position_ < expected_; }

 private:
  class Consumer;

  Task<> pull();

  RawStream stream_;
  std::string subject_;
  std::uint64_t position_;
  std::uint64_t expected_ = 0;
  bool is_reading_ = false;
  Urgency urgency_;
  RawEntries entries_;
  std::unique_ptr<Consumer> consumer_;
  core::WaitQueue changed_;
};

}  // namespace troupe::cluster::detail
