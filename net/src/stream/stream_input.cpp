// From the socket into the inbox, and when to stop reading.

#include "stream/stream_filter.hpp"
#include "stream/stream_hub.hpp"
#include "troupe/actors/stage/extras.hpp"

namespace troupe::detail {

void Stream::on_received(std::string_view bytes) {
  hub_->traffic.bytes_received += bytes.size();
  note_activity();
  if (is_abandoned_ && extras().closing) extras_->closing->input_at = here->alarms->last_reading();
  if (StreamFilter* active = filter()) {
    active->on_input(bytes);
  } else {
    add_input(bytes);
  }
}

void Stream::on_input_ended(std::error_code error) {
  is_reading_ = false;
  has_socket_input_ended_ = true;
  if (error) {
    fail(error);
    return;
  }
  if (StreamFilter* active = filter()) {
    active->on_input_ended();
  } else {
    end_input();
  }
  if (!is_writable()) run_at_end_of_turn(*this);  // to close the socket
}

void Stream::add_input(std::string_view bytes) {
  if (has_input_ended_) return;
  inbox_.append(bytes);
  is_starved_ = expects_answer_ = false;
  update_input();
}

void Stream::end_input() {
  if (!has_input_ended_) {
    has_input_ended_ = true;
    // A write that met a broken pipe only shows that the peer had closed in good order.
    has_input_ended_cleanly_ = !error() || error() == std::errc::broken_pipe;
  }
  is_starved_ = false;
  update_input();
}

void Stream::set_paused(bool paused) {
  is_paused_ = paused;
  update_input();
}

bool Stream::is_held_back() {
  if (is_paused_) return !(has_input_ended_ && error() && inbox_.empty());
  // An outgoing connection may carry the very answer that would end an overload. At shutdown
  // nothing more is read, and what was read must be finished.
  if (!is_accepted_ || hub_->is_shutting_down()) return false;
  if (is_backed_up()) return true;
  const Cell* actor = find_actor(consumer_);
  if (actor == nullptr) return false;
  // An actor may be swamped just because its handler waits in `receive`.
  if (!(reader_ ? is_overloaded(*actor) : actor->is_slowed)) return false;
  run_on_relief(extras());
  return true;
}

void Stream::update_input() {
  // Reading a little ahead spares the driver from stopping and starting for every message.
  constexpr std::size_t read_ahead_bytes = std::size_t{64} * 1024;
  if (hub_ == nullptr) return;
  const bool is_consuming = consumer_ && !is_held_back();
  if (is_consuming && !is_starved_) notify_consumer();

  const bool has_room = is_consuming && (is_starved_ || inbox_.size() < read_ahead_bytes);
  const bool may_take_more = !has_input_ended_ && !(is_accepted_ && hub_->is_shutting_down());
  const bool is_shaking_hands = filter() != nullptr && filter()->is_shaking_hands();
  const bool should_read = !has_socket_input_ended_ &&
                           ((has_room && may_take_more) || is_shaking_hands || is_abandoned_);
  if (should_read == is_reading_) return;
  is_reading_ = should_read;
  if (should_read) {
    hub_->driver.start_input(*channel_);
  } else {
    hub_->driver.stop_input(*channel_);
  }
}

}  // namespace troupe::detail
