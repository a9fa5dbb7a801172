#include "outbox.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::cluster::detail {
namespace {

constexpr core::Activity flushing{"", "the NATS server to confirm what was sent"};
// A handler that sends this much need not end before the first of it leaves.
constexpr std::size_t eager_bytes = 4 * slice_bytes;
constexpr std::size_t widest_id_bytes = 9;

}  // namespace

std::optional<std::uint64_t> Outbox::add_frame(const Letter& letter) {
  const std::size_t max_bytes = node_.uplink->max_frame_bytes();
  const bool has_room = backlog_bytes() <= node_.options.send_buffer_bytes;
  // An ask's id depends on its packet, and its packet on its size, so it is measured with the
  // widest.
  frame_.clear();
  wire::write_frame(frame_, letter.tag, letter.body, letter.is_ask ? UINT64_MAX : letter.answers,
                    max_bytes);
  if (!has_room) {
    node_.tally->unsent.add(1, "the send buffer is full");
    return std::nullopt;
  }

  const std::size_t index = packet_for(letter);
  Packet& packet = packets_[index];
  const std::uint64_t number = first_numbers_[index] + packet.frames++;
  if (letter.is_ask) {
    frame_.resize(frame_.size() - widest_id_bytes);
    wire::Writer{frame_}.natural(number);
  }
  packet.payload += frame_;
  bytes_ += frame_.size();
  return number;
}

std::size_t Outbox::packet_for(const Letter& letter) {
  const auto can_join = [&](std::size_t index) {
    const std::size_t most = std::min(slice_bytes, node_.uplink->max_frame_bytes());
    return packets_[index].payload.size() + frame_.size() <= most;
  };
  if (letter.purpose != Purpose::group && !packets_.empty()) {
    const std::size_t last = packets_.size() - 1;
    if (packets_[last].subject == letter.subject && packets_[last].frames != 0) {
      if (can_join(last)) return last;
    } else if (const auto open = open_.find(letter.subject); open != open_.end()) {
      if (can_join(open->second)) return open->second;
    }
  }

  add_packet({.subject = letter.subject});
  const std::size_t index = packets_.size() - 1;
  if (letter.purpose == Purpose::actor || letter.purpose == Purpose::group) {
    first_numbers_[index] = last_number_ += numbers_per_packet;
  }
  if (letter.purpose == Purpose::actor || letter.purpose == Purpose::reply) {
    open_[letter.subject] = index;
  } else if (!open_.empty()) {
    open_.clear();  // it may be for any of those actors too, so nothing later may pass it
  }
  return index;
}

void Outbox::add_packet(Packet packet) {
  if (bytes_ >= eager_bytes) hand_over();
  bytes_ += packet.weight();
  packets_.push_back(std::move(packet));
  first_numbers_.push_back(0);
  core::run_at_end_of_turn(*this);
}

std::uint64_t Outbox::add_request(Packet packet) {
  last_number_ += numbers_per_packet;
  packet.reply = fmt::format("{}.{}.0", reply_prefix_, last_number_);
  add_packet(std::move(packet));
  return last_number_;
}

Future<> Outbox::flush(Duration limit) {
  hand_over();
  core::Promise<void> promise;
  Future<> future = promise.make_future(flushing, limit);
  node_.uplink->confirm(std::move(promise));
  return future;
}

void Outbox::hand_over() {
  if (packets_.empty()) return;
  for (std::size_t index = 0; Packet & packet : packets_) {
    const std::uint64_t first = first_numbers_[index++];
    if (first != 0) packet.reply = fmt::format("{}.{}.{}", reply_prefix_, first, packet.frames);
  }
  node_.uplink->submit(packets_);
  first_numbers_.clear();
  open_.clear();
  bytes_ = 0;
}

}  // namespace troupe::cluster::detail
