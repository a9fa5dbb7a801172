#include "stream/stream_hub.hpp"

#include <fmt/core.h>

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
