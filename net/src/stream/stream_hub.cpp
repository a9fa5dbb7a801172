#include "stream/stream_hub.hpp"

#include <fmt/format.h>

#include "troupe/core/metrics.hpp"

namespace troupe {

net::Traffic net::shard_traffic() { return detail::service<detail::StreamHub>().traffic; }

namespace detail {

StreamHub::~StreamHub() {
  closing.splice(owned);
  while (Stream* stream = closing.pop_front()) stream->detach();
}

void StreamHub::on_phase(Phase entered) {
  phase_ = entered;
  for (Stream& stream : owned) stream.update_input();
}

std::optional<std::string> StreamHub::holds_shutdown(Instant /*deadline*/) const {
  if (phase_ != Phase::destroying) return std::nullopt;
  std::size_t count = 0;
  for ([[maybe_unused]] const Stream& stream : closing) ++count;
  // These belong to something that outlives the actors.
  for (const Stream& stream : owned) count += stream.unsent_bytes() != 0 ? 1 : 0;
  if (count == 0) return std::nullopt;
  return fmt::format("{} connection(s) whose peer has not read all that was written", count);
}

void StreamHub::add_metrics(Metrics& into) const {
  into.gauge("troupe_connections", "Open connections.", traffic.open);
  into.counter("troupe_accepted_connections_total", "Clients accepted.", traffic.accepted);
  into.counter("troupe_refused_connections_total", "Clients turned away at max_connections.",
               traffic.refused);
  into.counter("troupe_outgoing_connections_total", "Connections made.", traffic.connected);
  into.counter("troupe_cut_off_connections_total", "Connections closed for not reading.",
               traffic.cut_off);
  into.counter("troupe_received_bytes_total", "Bytes read from connections.",
               traffic.bytes_received);
  into.counter("troupe_sent_bytes_total", "Bytes written to connections.", traffic.bytes_sent);
}

std::unique_ptr<OutputQueue> StreamHub::borrow_queue() {
  if (spare_queues_.empty()) return std::make_unique<OutputQueue>();
  std::unique_ptr<OutputQueue> queue = std::move(spare_queues_.back());
  spare_queues_.pop_back();
  return queue;
}

void StreamHub::give_back(std::unique_ptr<OutputQueue> queue) {
  constexpr std::size_t max_spare_queues = 2048;
  if (!queue || spare_queues_.size() == max_spare_queues) return;
  queue->clear();
  spare_queues_.push_back(std::move(queue));
}

}  // namespace detail
}  // namespace troupe
