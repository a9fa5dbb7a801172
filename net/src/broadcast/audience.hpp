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
  virtual ~BroadcastMember();

  const std::uint32_t port = here->port;

 private:
  friend Audience;
  std::string_view waiting() const override;
  void mark_collected() override;

  StreamRef stream_;
  Audience* audience_ = nullptr;
  std::size_t collected_ = 0;  // of the audience's log
};

/// The members of one group that are on this shard and take one format.
///
/// What is published during a turn is framed into one log, at a cost that does not depend on their
/// number. When the turn ends each member gets a share of it, and one send. A stream has room for
/// one such feed; in any further groups it is written to message by message, which keeps the order.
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
  void share_log();
  void run_deferred() noexcept override;

  ByteBuffer log_;
  List<BroadcastMember> fed_;
  List<BroadcastMember> unfed_;
};

}  // namespace troupe::detail
