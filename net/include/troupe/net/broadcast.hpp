#pragma once

#include <memory>
#include <string_view>

#include "troupe/net/connection.hpp"

namespace troupe {
namespace detail {

struct BroadcastGroup;
class BroadcastMember;

/// Appends a payload to `wire` in the form that one kind of member needs.
using BroadcastFormat = void (*)(ByteBuffer& wire, std::string_view payload, bool is_binary);

}  // namespace detail

namespace net {

class WebSocket;

/// A connection's place in a `Broadcast`, kept on the connection's shard. Destroying it, or
/// assigning another to it, leaves the group. It may outlive the connection.
class [[nodiscard("destroying a Membership leaves the group")]] Membership {
 public:
  Membership() = default;
  explicit operator bool() const { return member_ != nullptr; }

 private:
  friend class Broadcast;
  struct Leave {
    void operator()(detail::BroadcastMember* member) const noexcept;
  };

  std::unique_ptr<detail::BroadcastMember, Leave> member_;
};

/// A group of connections, on any shards of one runtime, that are written to together. Copies name
/// the same group, and any thread may publish.
///
/// Publishing is a write to each member: at once on the caller's shard, and on the others in order
/// with the messages that the caller sends there. Publishers never wait. A member that does not
/// read is closed at its `write_limit`, and the others lose nothing.
class Broadcast {
 public:
  Broadcast();

  /// The member gets all that is published after this returns. Call it on the member's shard.
  Membership join(Connection& member) const;
  Membership join(WebSocket& member) const;

  /// A `Connection` gets exactly these bytes. A `WebSocket` gets one message: text if they are
  /// valid UTF-8, else binary.
  void publish(std::string_view bytes) const { publish(bytes, false); }
  /// As `publish`, but always binary for a `WebSocket`.
  void publish_binary(std::string_view bytes) const { publish(bytes, true); }

 private:
  Membership join(Connection& member, detail::BroadcastFormat format) const;
  void publish(std::string_view bytes, bool is_binary) const;
  const std::shared_ptr<detail::BroadcastGroup>& group() const;

  std::shared_ptr<detail::BroadcastGroup> group_;
};

}  // namespace net
}  // namespace troupe
