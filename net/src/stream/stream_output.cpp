// From `write` to the socket.

#include <algorithm>
#include <bit>

#include "stream/stream_filter.hpp"
#include "stream/stream_hub.hpp"
#include "troupe/core/log.hpp"
#include "troupe/core/timeout.hpp"

namespace troupe::detail {

void Stream::require_not_shut_down() const {
  if (is_shut_down_) throw Misuse("write() after shutdown_write(): the peer has had end of input");
}

void Stream::collect_feed() {
  if (feed_ == nullptr) return;
  const std::string_view waiting = feed_->waiting();
  feed_->mark_collected();
  write(waiting);
}

bool Stream::accepts_write() {
  collect_feed();
  if (!is_writable() || is_muted_) return false;
  if (!output_) output_ = hub_->borrow_queue();
  if (output_->backlog() > settings_->write_limit) {
    cut_off(net::Error::write_limit);
    return false;
  }
  has_written_ = expects_answer_ = true;
  run_at_end_of_turn(*this);
  return true;
}

std::size_t Stream::unsent_bytes() const {
  const StreamFilter* active = filter();
  const bool is_fed = feed_ != nullptr && is_writable() && !is_muted_;
  return (is_fed ? feed_->waiting().size() : 0) + (output_ ? output_->size() : 0) +
         (active != nullptr ? active->unsent_bytes() : 0);
}

bool Stream::is_backed_up() const {
  constexpr std::size_t high_water = std::size_t{256} * 1024;
  return unsent_bytes() > std::min(high_water, settings_->write_limit / 2);
}

void Stream::shutdown_write() {
  collect_feed();
  if (!is_writable()) return;
  output_state_ = OutputState::ending;
  run_at_end_of_turn(*this);
}

void Stream::flush_now() {
  if (!Link<Deferred>::is_linked()) return;
  Link<Deferred>::unlink();
  flush();
}

void Stream::flush() {
  if (feed_ != nullptr) {
    collect_feed();
    Link<Deferred>::unlink();
  }
  // A peer that reads as fast as we send must not keep the shard here.
  constexpr int max_sends = 4;
  if (output_) output_->note_flush();
  for (int sends = 0; !is_sending_ && output_state_ != OutputState::ended; ++sends) {
    if (StreamFilter* active = filter()) active->pass_output();
    OutputQueue* queue = socket_queue();
    if (queue == nullptr || queue->empty()) break;
    if (sends == max_sends) {
      run_at_end_of_turn(*this);
      break;
    }
    const std::optional<Sent> sent = hub_->driver.send(*channel_, queue->pieces());
    is_sending_ = !sent;
    if (sent) account(*sent);
  }
  if (unsent_bytes() == 0) finish_output();
  if (extras_) extras_->output_changed.notify_all();
  update_input();
  if (is_abandoned_) continue_closing();
}

OutputQueue* Stream::socket_queue() {
  StreamFilter* active = filter();
  return active != nullptr ? &active->for_socket() : output_.get();
}

void Stream::on_sent(Sent sent) {
  is_sending_ = false;
  account(sent);
  if (unsent_bytes() == 0) {
    flush();
  } else {
    run_at_end_of_turn(*this);  // with whatever else is written by then
  }
}

void Stream::account(Sent sent) {
  if (sent.count != 0) {
    socket_queue()->consume(sent.count);
    hub_->traffic.bytes_sent += sent.count;
    if (extras_) ++extras_->sends;
    note_activity();
  }
  if (!sent.error) return;
  if (sent.error == std::errc::broken_pipe || sent.error == std::errc::connection_reset) {
    // What the peer sent before it left can still be read.
    note_error(sent.error);
    drop_output();
  } else {
    fail(sent.error);
  }
}

void Stream::finish_output() {
  hub_->give_back(std::move(output_));
  const StreamFilter* active = filter();
  if (output_state_ == OutputState::ending && (active == nullptr || !active->is_shaking_hands())) {
    output_state_ = OutputState::ended;
    // Closing says the same. A failure means a dead socket, which reading will find.
    if (!has_socket_input_ended_) static_cast<void>(hub_->driver.shutdown_write(*channel_));
  }
  if (output_state_ == OutputState::ended && has_socket_input_ended_) close_socket();
}

void Stream::drop_output() {
  if (output_state_ == OutputState::ended) return;
  output_state_ = OutputState::ended;
  extras().has_lost_output = true;
  hub_->give_back(std::move(output_));
  if (StreamFilter* active = filter()) active->for_socket().clear();
}

void Stream::cut_off(std::error_code error) {
  const std::uint64_t count = ++hub_->traffic.cut_off;
  if (std::has_single_bit(count)) {
    log::warning("closed a connection with {} bytes unsent: {} ({} so far; next report at {})",
                 unsent_bytes(), error.message(), count, 2 * count);
  }
  reset(error);
}

Task<> Stream::drained(StreamRef stream, Duration patience) {
  const auto progress = [](Stream& sender) -> Task<> {
    Extras& extras = sender.extras();
    for (const auto sends = extras.sends; sends == extras.sends && sender.unsent_bytes() != 0;) {
      co_await extras.output_changed.wait_for_io("a connection's peer to read");
    }
  };
  while (stream->unsent_bytes() != 0) co_await timeout_after(patience, progress(*stream));
  if (stream->extras_ && stream->extras_->has_lost_output) stream->throw_error();
}

}  // namespace troupe::detail
