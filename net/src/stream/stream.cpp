// A stream's beginning, its errors and its idle timeout.

#include "stream/stream.hpp"

#include <algorithm>

#include "socket_error.hpp"
#include "stream/stream_filter.hpp"
#include "stream/stream_hub.hpp"

namespace troupe::detail {
namespace {

net::ConnectionId new_connection_id() {
  static std::atomic<std::uint64_t> count = 0;
  return net::ConnectionId{count.fetch_add(1, std::memory_order_relaxed) + 1};
}

}  // namespace

StreamRef::StreamRef(Stream* stream) noexcept : stream_(stream) {
  if (stream_ != nullptr) stream_->references_.fetch_add(1, std::memory_order_relaxed);
}

void StreamRef::release() noexcept {
  if (stream_->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete stream_;
}

void StreamSettings::apply_to(const Handle& socket) const {
  constexpr std::chrono::seconds longest_delay{32767};  // that Linux takes
  const auto delay = std::chrono::ceil<std::chrono::seconds>(
      std::clamp<Duration>(keep_alive.length(), std::chrono::seconds{1}, longest_delay));
  const int seconds = keep_alive.length() == forever ? 0 : static_cast<int>(delay.count());
  // These fail only for a socket that is already dead, and its first I/O will say so.
  static_cast<void>(this_driver().set_option(socket, SocketOption::no_delay, no_delay ? 1 : 0));
  static_cast<void>(this_driver().set_option(socket, SocketOption::keep_alive_seconds, seconds));
}

Stream::Extras::Extras(Stream& owner) : stream(owner) {}
Stream::Extras::~Extras() = default;

void Stream::Extras::ring() {
  if (stream.is_abandoned_) {
    stream.check_closing();
  } else {
    stream.check_idle();
  }
}

Stream::Stream(Handle socket, std::shared_ptr<StreamSettings> settings, const net::Address* dialled)
    : id_(new_connection_id()),
      settings_(std::move(settings)),
      unbound_socket_(std::move(socket)),
      is_accepted_(dialled == nullptr) {
  if (settings_->filter) {
    extras().filter = std::make_unique<StreamFilter>(*this, settings_->filter->make(dialled));
  }
  ++settings_->open;
}

Stream::~Stream() {
  if (!is_bound()) --settings_->open;
}

void Stream::use_as_pipe(Direction direction) {
  if (direction == Direction::read) {
    output_state_ = OutputState::ended;
    forbid_writes();
  } else {
    has_socket_input_ended_ = has_input_ended_ = has_input_ended_cleanly_ = true;
  }
}

void Stream::bind_or_throw() {
  shard_context("a Connection");
  if (is_bound()) {
    throw Misuse(
        "this Connection belongs to the shard of its first I/O: move it before reading or writing, "
        "or send a message to its owner");
  }
  hub_ = &service<StreamHub>();
  port_ = here->port;
  channel_ = &hub_->driver.attach(std::move(unbound_socket_), *this);
  hub_->owned.push_back(*this);
  hub_membership_ = StreamRef{this};
  ++hub_->traffic.open;
  if (settings_->idle_timeout.length() != forever) {
    set_idle_timeout(settings_->idle_timeout.length());
  }
  if (StreamFilter* active = filter()) {
    active->start();
    update_input();
  }
}

const Handle* Stream::socket() const {
  if (!is_bound()) return &unbound_socket_;
  return channel_ != nullptr ? &channel_->handle : nullptr;
}

Stream::Extras& Stream::extras() {
  if (!extras_) extras_ = std::make_unique<Extras>(*this);
  return *extras_;
}

void Stream::note_error(std::error_code error, std::string reason) {
  if (extras().error) return;
  extras_->error = error;
  extras_->reason = reason.empty() ? error.message() : std::move(reason);
}

void Stream::throw_error() const { throw SocketError(extras_->error, extras_->reason); }

void Stream::fail(std::error_code error) {
  note_error(error);
  drop_output();
  close_socket();
  end_input();
  run_at_end_of_turn(*this);
}

void Stream::reset(std::error_code error) {
  if (channel_ != nullptr) {
    static_cast<void>(hub_->driver.set_option(channel_->handle, SocketOption::reset_on_close, 1));
  }
  fail(error);
}

void Stream::abort(std::error_code error) {
  inbox_ = {};
  has_input_ended_cleanly_ = is_paused_ = false;
  reset(error);
}

void Stream::close_socket() {
  if (channel_ == nullptr) return;
  hub_->driver.close(*std::exchange(channel_, nullptr));
  has_socket_input_ended_ = true;
  is_sending_ = is_reading_ = false;
  --settings_->open;
  --hub_->traffic.open;
  if (extras_) extras_->disarm();
  if (StreamFilter* active = filter()) active->stop();
}

void Stream::set_idle_timeout(Duration limit) {
  extras().idle_timeout = limit;
  extras_->disarm();
  if (channel_ != nullptr) note_activity();
}

void Stream::note_activity() {
  if (extras_ && extras_->idle_timeout != forever) {
    extras_->arm(*here->alarms, extras_->idle_timeout);
  }
}

void Stream::check_idle() {
  // If it is this side that will not read, the peer may have plenty to say.
  const bool is_own_silence = consumer_ && !is_reading_ && !has_input_ended_;
  if (is_own_silence && unsent_bytes() == 0) {
    note_activity();
  } else {
    unsent_bytes() == 0 ? fail(net::Error::idle_timeout) : reset(net::Error::idle_timeout);
  }
}

void Stream::set_filter(std::unique_ptr<net::Filter> added) {
  if (!added || filter() != nullptr) throw Misuse("a connection takes exactly one filter");
  if (channel_ == nullptr) return;
  extras().filter = std::make_unique<StreamFilter>(*this, std::move(added));
  filter()->start();
  update_input();
}

Task<> Stream::established(StreamRef stream) {
  const StreamFilter* filter = stream->filter();
  while (filter != nullptr && filter->is_shaking_hands()) {
    co_await stream->extras().output_changed.wait_for_io("a connection's handshake");
  }
  if (filter != nullptr && !filter->is_established()) stream->throw_error();
}

}  // namespace troupe::detail
