#include "outbox.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace troupe::cluster::detail {
namespace {

constexpr core::Activity flushing{"", "the NATS server to confirm what was sent"};
// A handler that sends this much need not end before the first of it leaves.
constexpr std::size_t eager_bytes = 4 * slice_bytes;

}  // namespace

bool Outbox::add_frame(const Envelope& envelope, std::string_view tag, wire::Body body,
                       std::uint64_t id) {
  const std::size_t max_bytes = node_.uplink->max_frame_bytes();
  frame_.clear();
  wire::write_frame(frame_, tag, body, id, max_bytes);
  if (backlog_bytes() > node_.options.send_buffer_bytes) {
    node_.tally->unsent.add(1, "the send buffer is full");
    return false;
  }

  const bool joins_last =
      is_last_open_ && packets_.back().subject == envelope.subject &&
      packets_.back().payload.size() + frame_.size() <= std::min(slice_bytes, max_bytes) &&
      envelope.number == (first_number_ == 0 ? 0 : first_number_ + packets_.back().frames);
  if (!joins_last) {
    add_packet({.subject = std::string{envelope.subject}});
    is_last_open_ = true;
    first_number_ = envelope.number;
  }
  packets_.back().payload += frame_;
  ++packets_.back().frames;
  bytes_ += frame_.size();
  if (!envelope.may_share) seal();
  return true;
}

void Outbox::add_packet(Packet packet) {
  bytes_ >= eager_bytes ? hand_over() : seal();
  bytes_ += packet.weight();
  packets_.push_back(std::move(packet));
  core::run_at_end_of_turn(*this);
}

Future<> Outbox::flush(Duration limit) {
  hand_over();
  core::Promise<void> promise;
  Future<> future = promise.make_future(flushing, limit);
  node_.uplink->confirm(std::move(promise));
  return future;
}

void Outbox::seal() {
  if (!std::exchange(is_last_open_, false) || first_number_ == 0) return;
  Packet& packet = packets_.back();
  packet.reply = fmt::format("{}.{}.{}", reply_prefix_, first_number_, packet.frames);
}

void Outbox::hand_over() {
  if (packets_.empty()) return;
  seal();
  node_.uplink->submit(packets_);
  bytes_ = 0;
}

}  // namespace troupe::cluster::detail
