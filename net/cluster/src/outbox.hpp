#pragma once

#include <string_view>
#include <vector>

#include "node_state.hpp"
#include "troupe/core/service.hpp"

namespace troupe::cluster::detail {

/// How much a shard packs into one NATS message, and unpacks in one go.
inline constexpr std::size_t slice_bytes = 16 << 10;

/// What one shard sends during a turn. Frames in a row for one subject share a NATS message, which
/// saves the server most of its work and changes no order.
class Outbox final : private core::Deferred {
 public:
  struct Envelope {
    std::string_view subject;
    bool may_share = true;
    /// Names the frame in its packet's reply subject. Zero if it wants none.
    std::uint64_t number = 0;
  };

  Outbox(NodeState& node, std::string reply_prefix)
      : node_(node), reply_prefix_(std::move(reply_prefix)) {}
  virtual ~Outbox() { hand_over(); }

  /// Returns false, and counts the loss, if the send buffer is full. Throws as `write_frame` does.
  bool add_frame(const Envelope& envelope, std::string_view tag, wire::Body body, std::uint64_t id);
  void add_packet(Packet packet);
  Future<> flush(Duration limit);

  [[nodiscard]] std::size_t backlog_bytes() const { return node_.uplink->backlog_bytes() + bytes_; }

 private:
  void seal();
  void hand_over();
  void run_deferred() noexcept override { hand_over(); }

  NodeState& node_;
  std::string reply_prefix_;
  std::vector<Packet> packets_;
  std::size_t bytes_ = 0;
  std::string frame_;
  bool is_last_open_ = false;
  std::uint64_t first_number_ = 0;  // in the open packet
};

}  // namespace troupe::cluster::detail
