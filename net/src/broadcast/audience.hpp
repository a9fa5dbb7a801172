#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "stream/stream.hpp"
#include "troupe/net/broadcast.hpp"

namespace troupe::detail {

class Audience;

class BroadcastMember final : public StreamFeed, public Link<BroadcastMember> {
 public:
  explicit BroadcastMember(StreamRef stream) : stream_(std::move(stream)) {}
  ~BroadcastMember();

  const std::uint32_t port = here->port;

 private:
  friend Audience;
  std::string_view waiting() const override;
  void mark_collected() override;

  StreamRef stream_;
  Audience* audience_ = nullptr;
  std::uint64_t collected_ = 0;  // these count from the first byte that the log ever had
  std::uint64_t served_ = 0;
};

/// The members of one group that are on this shard and take one format.
///
/// Payloads are framed into one log, at a cost that does not depend on the number of members. At
/// the end of each turn some members are served: each gets a share of all that it lacks, and one
/// send. So a large audience does not hold up the shard, and what is published while it is being
/// served needs no further send for those whose place is yet to come.
///
/// A stream has room for one such feed. In any further groups it is written to payload by payload,
/// which keeps the order.
class Audience : private Deferred {
 public:
  explicit Audience(BroadcastFormat wire_format) : format(wire_format) {}
  virtual ~Audience();

  void add(BroadcastMember& member);
  void publish(std::string_view payload, bool is_binary);

  const BroadcastFormat format;

 private:
  friend BroadcastMember;

  /// The last member has left. It may destroy the audience.
  virtual void on_emptied() noexcept = 0;

  void remove(BroadcastMember& member);
  void feed(BroadcastMember& member);
  std::uint64_t log_end() const { return log_start_ + log_.size(); }
  bool is_anyone_behind() const;
  Stream& serve_next();
  void trim_log();
  void run_deferred() noexcept override;

  ByteBuffer log_;
  std::uint64_t log_start_ = 0;
  List<BroadcastMember> fed_;  // the longest unserved first
  List<BroadcastMember> unfed_;
};

}  // namespace troupe::detail
