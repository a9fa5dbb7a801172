// From the inbox, through a framer, to an actor or to a waiting coroutine.

#include "stream/stream_hub.hpp"
#include "troupe/core/errors.hpp"

namespace troupe::detail {

/// Stands in an actor's queue for whatever the stream has for it by the time this comes up.
class StreamEvent {
 public:
  static constexpr Activity activity{"", "a connection's event"};
  static constexpr RecordKind kind = RecordKind::event;

  explicit StreamEvent(Stream* stream) noexcept
      : stream_(stream), reader_number_(stream->reader_number_) {}
  StreamEvent(StreamEvent&&) noexcept = default;
  ~StreamEvent() {
    if (is_current()) stream_->drop_reader();  // unused, so its actor has gone
  }

  void operator()(Cell& actor) {
    if (!is_current() || actor.life != stream_->reader_->life) return;
    const StreamRef stream = std::move(stream_);
    stream->deliver_next();
  }

 private:
  bool is_current() const { return stream_ && stream_->reader_number_ == reader_number_; }

  StreamRef stream_;
  std::uint32_t reader_number_;
};

void Stream::set_reader(Id actor, std::unique_ptr<StreamReader> reader) {
  if (actor.port() != port_ || !actor) {
    throw Misuse("read() needs an actor on this shard: move the Connection to the actor instead");
  }
  if (extras_ && extras_->input_changed.has_waiters()) {
    throw Misuse("read() while a receive() is waiting: use one or the other");
  }
  drop_reader();
  if (const Cell* cell = find_actor(actor)) reader->life = cell->life;
  reader_ = std::move(reader);
  consumer_ = actor;
  is_starved_ = inbox_.empty() && !has_input_ended_;
  update_input();
}

void Stream::drop_reader() {
  reader_.reset();
  consumer_ = {};
  ++reader_number_;
  is_event_posted_ = false;
}

void Stream::notify_consumer() {
  if (!reader_) {
    extras().input_changed.notify_all();
  } else if (!is_event_posted_ && !has_delivered_closed_) {
    is_event_posted_ = true;
    post_step<StreamEvent>(consumer_, this);
  }
}

// `is_event_posted_` stays set meanwhile, so the next event queues behind what the handler sends.
void Stream::deliver_next() {
  const std::uint32_t number = reader_number_;
  if (!is_held_back() && !try_framing(*reader_) && has_input_ended_) {
    has_delivered_closed_ = true;
    reader_->deliver_closed({error(), extras_ ? extras_->reason : std::string{}, id_});
  }
  if (number == reader_number_) is_event_posted_ = false;
  update_input();
}

bool Stream::try_framing(Framing& framing) {
  if (has_refused_input_) return false;
  try {
    net::Input input{inbox_, has_input_ended_cleanly_, id_};
    if (framing.next(input)) return true;
    is_starved_ = true;
    if (!framing.is_bounded && inbox_.size() > settings_->read_limit) {
      refuse_input(net::Error::read_limit, {});
    } else if (has_input_ended_cleanly_ && !inbox_.empty()) {
      refuse_input(net::Error::truncated_frame, {});
    }
  } catch (const std::system_error& refusal) {
    refuse_input(refusal.code(), refusal.what());
  } catch (...) {
    refuse_input(net::Error::bad_input, describe(std::current_exception()));
  }
  return false;
}

// Writing still works, so that the actor can tell the peer what was wrong.
void Stream::refuse_input(std::error_code error, std::string reason) {
  note_error(error, std::move(reason));
  inbox_ = {};
  has_refused_input_ = has_input_ended_ = true;
}

Task<> pull(StreamRef stream, Framing& framing) { return Stream::pull(std::move(stream), framing); }

Task<> Stream::pull(StreamRef stream, Framing& framing) {
  while (!stream->try_pulling(framing)) {
    WaitQueue& changed = stream->extras().input_changed;
    // Shutdown waits for an answer that is due, but not for a peer that has nothing to say.
    if (!stream->is_accepted_ && (stream->expects_answer_ || !stream->inbox_.empty())) {
      co_await changed.wait_for_io("a connection's peer to answer");
    } else {
      co_await changed.wait("input from a connection");
    }
  }
}

bool Stream::try_pulling(Framing& framing) {
  if (is_abandoned_) throw std::system_error(net::Error::aborted);
  if (reader_) throw Misuse("receive() after read(): use one or the other");
  consumer_ = running_actor("receive()").id();
  const bool may_frame = !is_held_back();
  const bool has_message = may_frame && try_framing(framing);
  update_input();
  if (has_message) return true;
  if (!may_frame || !has_input_ended_) return false;
  if (!has_input_ended_cleanly_ || has_refused_input_) throw_error();
  return true;
}

}  // namespace troupe::detail
