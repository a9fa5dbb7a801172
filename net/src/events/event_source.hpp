#pragma once

#include <deque>
#include <memory>
#include <string_view>
#include <system_error>

#include "troupe/core/driver.hpp"
#include "troupe/core/waiter.hpp"
#include "troupe/net/source_ref.hpp"

namespace troupe::detail {

class EventSourceHub;

/// A handle whose completions become whole events, for an actor or for waiting coroutines.
///
/// Until `bind` it is plain data, and may change threads. From then on only its shard touches it,
/// and keeps it alive until it is closed. At most one record at a time is on its way to the actor,
/// and takes the next event when it gets there. So a busy source takes turns with everything else.
class EventSource : public IoObserver,
                    public Link<EventSource>,
                    public std::enable_shared_from_this<EventSource> {
 public:
  /// `name` is that of the public class, for errors.
  EventSource(Handle handle, const char* name) : name_(name), unbound_(std::move(handle)) {}
  virtual ~EventSource() = default;

  /// Throws `Misuse` if it belongs to another shard.
  void bind();
  /// Its owner has gone. Call it on any thread.
  static void abandon(std::shared_ptr<EventSource> source) noexcept;

 protected:
  virtual bool has_event() const = 0;
  virtual void deliver_event(Cell& actor) = 0;
  /// Starts or stops taking events from the driver. `is_wanted` if somebody is consuming them.
  virtual void update_input(bool is_wanted) = 0;
  /// Whether it goes on through an overload and through shutdown.
  virtual bool is_urgent() const { return false; }
  /// The owner has gone. An override must see to it that `close` follows.
  virtual void begin_closing() { close(); }

  void set_actor(Id actor);
  /// Starts or stops reading and delivering, to suit the state. Call it after any change.
  void update();
  void set_reading(bool should_read);
  /// May destroy this object.
  void close() noexcept;
  void throw_if_abandoned() const;
  /// Throws the driver's error, once. Reading may start again after that.
  void throw_if_failed();
  bool has_failed() const { return static_cast<bool>(error_); }
  /// For `receive`. Throws the driver's error once the events before it have been taken.
  bool try_pulling();
  bool is_abandoned() const { return is_abandoned_; }
  bool is_event_posted() const { return is_event_posted_; }

  void on_input_ended(std::error_code error) override;

  template <class Source>
  std::shared_ptr<Source> shared(Source* self) {
    return {shared_from_this(), self};
  }

  Driver* driver_ = nullptr;
  IoChannel* channel_ = nullptr;  ///< null unless it is bound and open
  WaitQueue changed_;

 private:
  friend EventSourceHub;
  class Step;

  struct Relief final : Deferred {
    explicit Relief(EventSource& owner) : source(owner) {}
    void run_deferred() noexcept override { source.update(); }
    EventSource& source;
  };

  void post_step_once();
  void forget_actor();
  bool is_held_back();

  const char* name_;
  Handle unbound_;
  std::optional<std::uint32_t> port_;
  std::shared_ptr<EventSource> membership_;
  Relief relief_{*this};
  std::error_code error_;
  Id actor_;
  std::uint32_t actor_life_ = 0;
  std::uint32_t actor_number_ = 0;  // tells a step that was meant for a former actor
  bool is_pulled_ = false;
  bool is_reading_ = false;
  bool is_event_posted_ = false;
  bool is_abandoned_ = false;
};

/// A source whose events wait in a queue. It stops reading while that holds a few batches.
template <class M>
class EventQueue : public EventSource {
 public:
  using EventSource::EventSource;

  void set_reader(Addressee<M> reader) {
    set_actor(reader.actor);
    deliver_ = reader.deliver;
    update();
  }

  /// `what` is in words that fit "waiting for ...".
  Task<M> receive(std::string_view what) { return pull(shared(this), what); }

 protected:
  static constexpr std::size_t read_ahead = 64;

  bool has_event() const final { return !events_.empty(); }
  void update_input(bool is_wanted) override {
    set_reading(is_wanted && events_.size() < read_ahead);
  }

  void add(M event) {
    if (!is_abandoned()) events_.push_back(std::move(event));
    update();
  }

  std::deque<M> events_;

 private:
  M take() {
    M event = std::move(events_.front());
    events_.pop_front();
    return event;
  }

  void deliver_event(Cell& actor) final { deliver_(actor, take()); }

  static Task<M> pull(std::shared_ptr<EventQueue> self, std::string_view what) {
    while (!self->try_pulling()) co_await self->changed_.wait(what);
    co_return self->take();
  }

  void (*deliver_)(Cell&, M&&) = nullptr;
};

}  // namespace troupe::detail
