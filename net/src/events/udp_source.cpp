#include "events/udp_source.hpp"

#include <bit>

#include "troupe/core/log.hpp"

namespace troupe::detail {
namespace {

// Empty datagrams take memory too.
std::size_t weight_of(const Bytes& datagram) { return datagram.size() + 128; }

}  // namespace

void UdpSource::on_datagram(std::string_view bytes, const Endpoint& from) {
  add({Bytes{bytes}, without_mapping(from), local_.port});
}

bool UdpSource::send(Endpoint to, Bytes bytes) {
  const auto is_full = [&] {
    return !unsent().empty() && unsent_weight_ + weight_of(bytes) > send_limit_;
  };
  if (unsent().size() >= Driver::max_send_pieces || is_full()) flush();
  if (is_full()) {
    note_drop(to, "send_limit was reached; await drained() to send no faster than the network");
    return false;
  }
  if (local_.family == Endpoint::Family::ipv6 && to.family == Endpoint::Family::ipv4) {
    to = mapped_to_ipv6(to);
  }
  unsent_weight_ += weight_of(bytes);
  outbox_.push_back({std::move(to), std::move(bytes)});
  run_at_end_of_turn(*this);
  return true;
}

void UdpSource::flush() {
  if (channel_ == nullptr) return;
  while (!is_sending_ && !unsent().empty()) {
    const std::optional<Sent> sent = driver_->send_datagrams(*channel_, unsent());
    is_sending_ = !sent;
    if (sent) account(*sent);
  }
  if (!unsent().empty()) return;
  emptied_.notify_all();
  if (is_abandoned()) close();
}

void UdpSource::on_sent(Sent sent) {
  is_sending_ = false;
  account(sent);
  flush();
}

void UdpSource::account(Sent sent) {
  if (sent.error) note_drop(unsent()[sent.count++].to, sent.error.message());
  for (const OutgoingDatagram& gone : unsent().first(sent.count)) {
    unsent_weight_ -= weight_of(gone.bytes);
  }
  sent_ += sent.count;
  if (2 * sent_ >= outbox_.size()) {
    outbox_.erase(outbox_.begin(), outbox_.begin() + std::exchange(sent_, 0));
  }
}

void UdpSource::note_drop(const Endpoint& to, std::string_view reason) {
  if (!std::has_single_bit(++dropped_)) return;
  log::warning("dropped a datagram from {} to {}: {} ({} so far; next report at {})",
               to_string(local_), to_string(without_mapping(to)), reason, dropped_, 2 * dropped_);
}

void UdpSource::begin_closing() {
  events_.clear();
  set_reading(false);
  Link<Deferred>::unlink();
  flush();
}

Task<> UdpSource::await_drained(std::shared_ptr<UdpSource> self) {
  while (!self->unsent().empty()) co_await self->emptied_.wait_for_io("datagrams to be sent");
}

}  // namespace troupe::detail
