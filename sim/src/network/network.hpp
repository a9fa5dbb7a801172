#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "network/socket.hpp"
#include "timeline.hpp"
#include "troupe/sim/options.hpp"

namespace troupe::detail {

/// The kernel and the wires of a simulation, shared by its shards. Every IP address is local to it.
/// Streams behave as Linux's TCP does: closing with unread input, or input that comes after the
/// close, resets the connection and loses what has not reached the peer.
class Network {
 public:
  Network(Timeline& timeline, const sim::Options& options);
  Network(const Network&) = delete;
  ~Network();

  // Handles and addresses: network.cpp.
  Handle handle_for(const SocketPtr& socket);
  /// Throws `Misuse` for a handle of the real system.
  [[nodiscard]] const SocketPtr& socket_of(const Handle& handle) const;
  Handle bind(HandleKind kind, Endpoint local);
  Handle open_signals(std::span<const int> numbers);
  void raise(int signal);
  static std::vector<Endpoint> look_up(const std::string& host);

  void set_faults(const sim::Faults& faults);
  void partition(const Endpoint& server, Duration length);

  // Streams: streams.cpp.
  Handle connect(const Endpoint& remote);
  /// Nothing if there is no room.
  std::optional<Sent> send(const SocketPtr& socket, std::span<const Bytes> pieces);
  /// As in a kernel, a blocked sender waits for more than a sliver of room.
  [[nodiscard]] bool is_worth_sending(const VirtualSocket& socket) const {
    return room_to_send(socket) > faults_.buffer_bytes / 3;
  }
  /// Whether a send of datagrams has to wait.
  bool is_short_of_room() { return happens(faults_.short_write); }
  void shutdown_write(const SocketPtr& socket);
  /// The inbox must not be empty.
  std::string read(VirtualSocket& socket);
  void reset_connections();

  // Datagrams: datagrams.cpp.
  std::error_code send_datagram(const VirtualSocket& socket, const OutgoingDatagram& datagram);

 private:
  static void close_handle(NativeHandle native) noexcept;
  [[nodiscard]] SocketPtr bound_at(HandleKind kind, const Endpoint& endpoint) const;
  std::uint16_t free_port(HandleKind kind, Endpoint local);
  /// An address that stands for all becomes the loopback one.
  static Endpoint seen_from_peer(Endpoint local);
  Duration delay() { return timeline_.random.between(faults_.min_delay, faults_.max_delay); }
  Duration outage() { return timeline_.random.between(Duration{}, faults_.longest_outage); }
  bool happens(double probability) {
    return probability > 0 && timeline_.random.chance(probability);
  }
  /// In the past if it is not cut off.
  [[nodiscard]] Instant healing_of(const Endpoint& server) const;

  [[nodiscard]] std::size_t room_to_send(const VirtualSocket& socket) const;
  void transmit(const SocketPtr& from, std::function<void()> arrive);
  void arrive_in_order(const SocketPtr& from);
  SocketPtr new_stream(Endpoint local, Endpoint remote);
  void accept(const SocketPtr& client);
  void close_stream(const SocketPtr& socket);
  void send_reset(const SocketPtr& from, const SocketPtr& to);
  void break_connection(const SocketPtr& socket);

  Timeline& timeline_;
  sim::Faults faults_;
  std::map<std::string, std::vector<Endpoint>> hosts_;
  std::map<NativeHandle, SocketPtr, std::greater<>> open_;  // oldest first
  std::map<std::pair<HandleKind, std::string>, SocketPtr> bound_;
  std::map<std::string, Instant> healings_;            // by the server's address
  std::vector<std::weak_ptr<VirtualSocket>> streams_;  // oldest first
  std::uint16_t ports_given_ = 0;
};

}  // namespace troupe::detail
