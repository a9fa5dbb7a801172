#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "node_state.hpp"
#include "troupe/core/service.hpp"

namespace troupe::cluster::detail {

/// How much a shard packs into one NATS message, and unpacks in one go.
inline constexpr std::size_t slice_bytes = 16 << 10;
/// Frames are numbered from a multiple of this, which is more than fit in a slice.
inline constexpr std::uint64_t numbers_per_packet = 4096;

/// What one shard sends during a turn. Frames for one subject share NATS messages, which saves the
/// server most of its work. Only frames for different actors' names, or replies, change places.
class Outbox final : private core::Deferred {
 public:
  enum class Purpose : std::uint8_t {
    actor,
    group,  ///< each frame travels alone, so that the server deals it out by itself
    topic,  ///< has no reply subject, since it may well have no subscribers
    reply,
  };

  struct Letter {
    Purpose purpose;
    const std::string& subject;
    std::string_view tag;
    wire::Body body;
    bool is_ask = false;
    std::uint64_t answers = 0;  ///< the id of the ask that a reply is for
  };

  Outbox(NodeState& node, std::string reply_prefix)
      : node_(node), reply_prefix_(std::move(reply_prefix)) {}
  ~Outbox() { hand_over(); }

  /// Gives the frame's number; or nothing, and counts the loss, if the send buffer is full. Throws
  /// as `write_frame` does.
  std::optional<std::uint64_t> add_frame(const Letter& letter);
  void add_packet(Packet packet);
  /// Gives the number that its reply will have.
  std::uint64_t add_request(Packet packet);
  Future<> flush(Duration limit);

  [[nodiscard]] std::size_t backlog_bytes() const { return node_.uplink->backlog_bytes() + bytes_; }

 private:
  std::size_t packet_for(const Letter& letter);
  void hand_over();
  void run_deferred() noexcept override { hand_over(); }

  NodeState& node_;
  std::string reply_prefix_;
  std::vector<Packet> packets_;
  std::vector<std::uint64_t> first_numbers_;  // of each packet; zero if it wants no replies
  std::unordered_map<std::string, std::size_t> open_;  // packets that frames may still join
  std::uint64_t last_number_ = 0;
  std::size_t bytes_ = 0;
  std::string frame_;
};

}  // namespace troupe::cluster::detail
