// What happens after the Connection has gone: flush, half-close, read for a moment, close.
//
// Closing a socket to which input still comes makes the system reset it, and that destroys the
// output that has not reached the peer. So it stays open until the peer closes too, or has all of
// our output and has had time to see it.

#include <chrono>

#include "stream/stream_filter.hpp"
#include "stream/stream_hub.hpp"
#include "troupe/core/record.hpp"

namespace troupe::detail {
namespace {

constexpr std::chrono::milliseconds closing_quiet_time{50};
constexpr std::chrono::seconds closing_grace{1};

}  // namespace

void Stream::abandon(StreamRef stream) noexcept {
  if (!stream->is_bound()) return;
  if (here->shard != nullptr && here->port == stream->port_) {
    stream->begin_closing();
    return;
  }
  const Id home = port_id(stream->port_);
  post_call(home, [stream = std::move(stream)] { stream->begin_closing(); });
}

void Stream::begin_closing() {
  if (hub_ == nullptr) return;
  collect_feed();
  is_abandoned_ = true;
  drop_reader();
  inbox_ = {};
  has_input_ended_ = true;
  if (extras_) {
    extras_->input_changed.notify_all();
    extras_->idle_timeout = forever;
    extras_->disarm();
  }
  if (channel_ == nullptr || !has_written_) {
    detach();
    return;
  }
  hub_->closing.push_back(*this);
  shutdown_write();
  run_at_end_of_turn(*this);
}

void Stream::continue_closing() {
  if (channel_ == nullptr) {
    detach();
  } else if (!extras().closing) {
    const Instant start = here->alarms->last_reading();
    extras_->closing = Closing{.input_at = start, .progress_at = start};
    extras_->arm(*here->alarms, closing_quiet_time);
  }
}

void Stream::check_closing() {
  Closing& closing = *extras_->closing;
  const Instant time = here->alarms->last_reading();
  const std::size_t left = unsent_bytes() + hub_->driver.unacknowledged_bytes(channel_->handle);
  if (left != std::exchange(closing.bytes_left, left)) closing.progress_at = time;

  const Duration stalled = time - closing.progress_at;
  const bool is_quiet = time - closing.input_at >= closing_quiet_time;
  const bool is_flushed = output_state_ == OutputState::ended;
  // At shutdown the system may finish the job alone, if nothing is coming that would upset it.
  const bool is_done =
      left == 0 ? is_quiet || stalled >= closing_grace : is_quiet && hub_->is_shutting_down();
  if (is_flushed && is_done) {
    detach();
  } else if (left != 0 && stalled >= settings_->close_timeout.length()) {
    cut_off(net::Error::close_timeout);
  } else {
    extras_->arm(*here->alarms,
                 stalled < closing_grace ? Duration{closing_quiet_time} : Duration{closing_grace});
  }
}

void Stream::detach() noexcept {
  const StreamRef last = std::move(hub_membership_);
  drop_reader();
  if (unsent_bytes() != 0) reset(net::Error::shutting_down);
  output_state_ = OutputState::ended;
  close_socket();
  output_.reset();
  if (extras_) {
    note_error(net::Error::aborted);  // for whoever still awaits a handshake
    extras_->output_changed.notify_all();
    extras_->Link<Deferred>::unlink();
  }
  Link<Stream>::unlink();
  Link<Deferred>::unlink();
  hub_ = nullptr;
}

}  // namespace troupe::detail
