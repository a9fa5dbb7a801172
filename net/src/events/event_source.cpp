#include "events/event_source.hpp"

#include <fmt/format.h>

#include "troupe/actors/stage/extras.hpp"
#include "troupe/net/error.hpp"

namespace troupe::detail {

/// All the sources that are bound to one shard.
class EventSourceHub final : public Service {
 public:
  ~EventSourceHub() override {
    while (EventSource* source = open.pop_front()) source->close();
  }

  void on_phase(Phase /*entered*/) override {
    for (EventSource& source : open) source.update();
  }

  std::optional<std::string> holds_shutdown(Instant /*deadline*/) const override {
    for (const EventSource& source : open) {
      if (source.is_abandoned_) return fmt::format("a {} with unsent output", source.name_);
    }
    return std::nullopt;
  }

  List<EventSource> open;
};

/// Stands in an actor's queue for whatever the source has for it by the time this comes up.
class EventSource::Step {
 public:
  static constexpr Activity activity{"", "an event"};
  static constexpr RecordKind kind = RecordKind::event;

  explicit Step(EventSource* source) noexcept
      : source_(source->membership_), actor_number_(source->actor_number_) {}
  Step(Step&&) noexcept = default;
  ~Step() {
    if (is_current()) source_->forget_actor();  // unused, so its actor has gone
  }

  void operator()(Cell& actor) {
    if (!is_current() || actor.life != source_->actor_life_) return;
    if (!source_->has_event()) source_->throw_if_failed();
    const std::shared_ptr<EventSource> source = std::move(source_);
    if (source->has_event() && !source->is_held_back()) source->deliver_event(actor);
    if (actor_number_ != source->actor_number_) return;
    source->is_event_posted_ = false;
    // A step behind a suspended handler tells the source when that has ended.
    if (actor.is_closed) source->post_step_once();
    source->update();
  }

 private:
  bool is_current() const { return source_ && source_->actor_number_ == actor_number_; }

  std::shared_ptr<EventSource> source_;
  std::uint32_t actor_number_;
};

SourceRef::~SourceRef() {
  if (source_) EventSource::abandon(std::move(source_));
}

EventSource& SourceRef::bind() const {
  if (!source_) throw Misuse("this object is empty: it was moved from, or never opened");
  source_->bind();
  return *source_;
}

void EventSource::bind() {
  const std::uint32_t port = shard_context(name_).port;
  if (port_ == port && channel_ != nullptr) return;
  if (port_) {
    throw Misuse(fmt::format(
        "this {} belongs to the shard of its first use: move it before that, or send a message to "
        "its owner",
        name_));
  }
  auto& hub = service<EventSourceHub>();
  driver_ = &this_driver();
  channel_ = &driver_->attach(std::move(unbound_), *this);
  port_ = port;
  hub.open.push_back(*this);
  membership_ = shared_from_this();
}

void EventSource::abandon(std::shared_ptr<EventSource> source) noexcept {
  if (!source->port_) return;
  const std::uint32_t home = *source->port_;
  if (here->shard == nullptr || here->port != home) {
    post_call(port_id(home), [source = std::move(source)] { abandon(source); });
  } else if (source->channel_ != nullptr) {
    source->is_abandoned_ = true;
    source->forget_actor();
    source->changed_.notify_all();
    source->begin_closing();
  }
}

void EventSource::close() noexcept {
  const std::shared_ptr<EventSource> last = std::move(membership_);
  is_abandoned_ = true;
  driver_->close(*std::exchange(channel_, nullptr));
  forget_actor();
  relief_.unlink();
  Link<EventSource>::unlink();
}

void EventSource::set_actor(Id actor) {
  if (!actor || actor.port() != port_) {
    throw Misuse(
        fmt::format("a {0} needs an actor on this shard: move the {0} to the actor", name_));
  }
  if (is_pulled_ && changed_.has_waiters()) {
    throw Misuse("read() while a receive() is waiting: use one or the other");
  }
  forget_actor();
  if (const Cell* cell = find_actor(actor)) actor_life_ = cell->life;
  actor_ = actor;
}

void EventSource::forget_actor() {
  actor_ = {};
  ++actor_number_;
  is_event_posted_ = is_pulled_ = false;
}

void EventSource::post_step_once() {
  if (!std::exchange(is_event_posted_, true)) post_step<Step>(actor_, this);
}

bool EventSource::is_held_back() {
  // At shutdown nothing more is read, and what was read must be finished.
  if (!actor_ || is_urgent() || this_phase() != Phase::running) return false;
  const Cell* actor = find_actor(actor_);
  if (actor == nullptr || !is_overloaded(*actor)) return false;
  run_on_relief(relief_);
  return true;
}

void EventSource::update() {
  if (channel_ == nullptr) return;
  const bool is_consuming = (actor_ || is_pulled_) && !is_held_back();
  if (has_event() || error_) {
    changed_.notify_all();
    if (actor_ && is_consuming) post_step_once();
  }
  update_input(is_consuming && !error_ && (is_urgent() || this_phase() == Phase::running));
}

void EventSource::set_reading(bool should_read) {
  if (should_read == std::exchange(is_reading_, should_read)) return;
  if (should_read) {
    driver_->start_input(*channel_);
  } else {
    driver_->stop_input(*channel_);
  }
}

void EventSource::on_input_ended(std::error_code error) {
  is_reading_ = false;
  error_ = error ? error : std::make_error_code(std::errc::broken_pipe);
  update();
}

void EventSource::throw_if_failed() {
  if (error_) throw std::system_error(std::exchange(error_, {}), fmt::format("a {} failed", name_));
}

void EventSource::throw_if_abandoned() const {
  if (!is_abandoned_) return;
  throw std::system_error(net::Error::aborted, fmt::format("the {} was destroyed", name_));
}

bool EventSource::try_pulling() {
  throw_if_abandoned();
  if (actor_) throw Misuse("receive() after read(): use one or the other");
  is_pulled_ = true;
  if (has_event()) return true;
  throw_if_failed();
  update();
  return false;
}

}  // namespace troupe::detail
