#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "troupe/core/bytes.hpp"
#include "troupe/core/task.hpp"
#include "troupe/net/address.hpp"
#include "troupe/net/source_ref.hpp"

namespace troupe::net {

/// One whole datagram, which may be empty. It is safe to keep and to forward.
struct Datagram {
  Bytes content;
  Address from;
  std::uint16_t local_port = 0;  ///< the `port()` of the socket that received it

  const Bytes& bytes() const { return content; }
  std::string_view text() const { return content.view(); }
};

struct UdpOptions {
  /// How much may wait for the system to take it. Each datagram counts 128 bytes above its size.
  std::size_t send_limit = std::size_t{4} * 1024 * 1024;
  /// How much the system should hold for a busy receiver before it drops. It may grant less.
  int receive_buffer_bytes = 1024 * 1024;
  bool allow_broadcast = false;
};

/// A bound UDP socket. It may move to another shard until its first I/O. Destroying it sends what
/// is queued and then closes it, and none of its datagrams arrive afterwards.
class UdpSocket {
 public:
  static constexpr std::size_t max_datagram_bytes = 65'507;

  UdpSocket() = default;
  /// A name is bound to its first address. Throws std::system_error, naming the address.
  static Task<UdpSocket> open(Address local, UdpOptions options = {});

  explicit operator bool() const { return static_cast<bool>(source_); }
  /// With the port that the system chose, if 0 was asked for.
  const Address& address() const { return address_; }
  std::uint16_t port() const { return address_.port(); }

  /// Sends each `Datagram` to `actor`, which is on this shard. While the actor is suspended or
  /// overloaded they stay with the system, which drops what it has no room for.
  template <class A>
  void read(Ref<A> actor) {
    set_reader(detail::Addressee<Datagram>::of(actor));
  }
  /// Instead of `read`: the next one. Cancelling it loses nothing.
  Task<Datagram> receive();

  /// Never waits; datagrams leave in order and in batches, by the end of the turn. At `send_limit`
  /// it drops this one and returns false. Throws std::invalid_argument if `to` is not an IP
  /// address, or the datagram is too large.
  bool send(const Address& to, Bytes bytes);
  bool send(const Address& to, std::string_view bytes) { return send(to, Bytes{bytes}); }
  /// Waits until the system has taken or refused all that was sent.
  Task<> drained();
  /// How many never left: over `send_limit`, or refused by the system. They are also logged.
  std::uint64_t dropped() const;

 private:
  void set_reader(detail::Addressee<Datagram> reader);

  detail::SourceRef source_;
  Address address_;
};

}  // namespace troupe::net
