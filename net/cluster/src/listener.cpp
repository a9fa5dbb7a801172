#include "listener.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "desk.hpp"

namespace troupe::cluster::detail {
namespace {

std::pair<std::string, Id> key_of(const Route& route, Id actor) {
  return {route.subject(), route.kind() == Route::Kind::topic ? Id{} : actor};
}

// Nobody can use this node to write to the server's own subjects, or overrun its line limit.
bool is_fit_for_replies(std::string_view subject) {
  return !subject.empty() && subject.size() <= 512 && !subject.starts_with('$');
}

}  // namespace

struct Listener::Member final : core::Watcher {
  Member(Listener& its_listener, Id its_actor) : listener(its_listener), actor(its_actor) {}
  ~Member() = default;
  void on_ended(Id ended, const std::exception_ptr&) noexcept override { listener.remove(ended); }

  Listener& listener;
  Id actor;
  std::span<const Handler> handlers;
  std::uint32_t life = 0;
};

// Shared even under one name, so that a message is never handled twice.
struct Listener::Door final : Inlet {
  explicit Door(Listener& its_listener)
      : Inlet(its_listener.desk_, its_listener.route_.subject(),
              its_listener.route_.kind() != Route::Kind::topic),
        listener(its_listener) {}
  ~Door() = default;
  void on_message(Incoming message) override { listener.accept(std::move(message)); }

  Listener& listener;
};

// Answers watchers, however busy the actor is, with a token that tells it from a successor.
struct Listener::Beacon final : Inlet {
  Beacon(Desk& desk, const Route& route)
      : Inlet(desk, desk.node.subject("alive", route.name())), token(desk.node.unique_token()) {}
  ~Beacon() = default;
  void on_message(Incoming message) override {
    if (!is_fit_for_replies(message.reply())) return;
    desk()->outbox.add_packet({.subject = std::string{message.reply()},
                               .payload = token,
                               .expires = now() + desk()->node.patience()});
  }

  std::string token;
};

void Listener::stop_listening() { door_.reset(); }

void Listener::attach(const Route& route, Id actor, std::span<const Handler> handlers,
                      std::optional<Lease> lease) {
  Desk& desk = route.node().state().desk();
  std::shared_ptr<Listener>& filed = desk.listeners[key_of(route, actor)];
  if (!filed) filed = std::make_shared<Listener>(desk, route, std::move(lease));
  std::unique_ptr<Member>& member = filed->members_[actor];
  const bool is_new = !member;
  if (is_new) member = std::make_unique<Member>(*filed, actor);
  member->handlers = handlers;
  if (const core::Cell* cell = core::find_actor(actor)) member->life = cell->life;
  if (is_new) core::add_watcher(actor, *member);
}

void Listener::detach(const Route& route, Id actor) {
  const auto& listeners = route.node().state().desk().listeners;
  const auto found = listeners.find(key_of(route, actor));
  if (found != listeners.end()) found->second->remove(actor);
}

Listener::Listener(Desk& desk, Route route, std::optional<Lease> lease)
    : desk_(desk), route_(std::move(route)), lease_(std::move(lease)) {
  if (core::this_phase() == core::Phase::running) door_ = std::make_unique<Door>(*this);
  if (route_.kind() == Route::Kind::actor) beacon_ = std::make_unique<Beacon>(desk, route_);
  if (lease_) arm(*core::here->alarms, lease_->held_until());
}

Listener::~Listener() {
  desk_.node.tally->dropped.add(backlog_.size(), "its actor went while it waited");
}

void Listener::accept(Incoming message) {
  if (backlog_bytes_ > desk_.node.options.receive_buffer_bytes) {
    desk_.node.tally->dropped.add(1, fmt::format("'{}' is too far behind", route_.name()));
    return;
  }
  backlog_bytes_ += message.weight();
  backlog_.push_back(std::move(message));
  if (backlog_.size() == 1) work_off_backlog();
}

void Listener::work_off_backlog() {
  const auto keep_alive = shared_from_this();
  if (!enforce_lease()) return;
  if (must_hold_back()) {
    core::run_on_relief(*this);
    return;
  }
  deliver(backlog_.front());
  backlog_bytes_ -= backlog_.front().weight();
  backlog_.pop_front();
  if (backlog_.empty()) return;
  // Behind what was just delivered, which may overload the actor again.
  core::post_call(core::port_id(core::here->port), [weak = weak_from_this()] {
    if (const auto listener = weak.lock()) listener->work_off_backlog();
  });
}

// A slow subscriber never holds back the others.
bool Listener::must_hold_back() const {
  if (route_.kind() == Route::Kind::topic) return false;
  const core::Cell* cell = core::find_actor(members_.begin()->first);
  return cell != nullptr && core::is_overloaded(*cell);
}

void Listener::deliver(const Incoming& message) {
  const bool can_reply = route_.kind() != Route::Kind::topic && is_fit_for_replies(message.reply());
  Asker asker{&desk_, std::string{can_reply ? message.reply() : ""}, 0};
  std::string_view rest = message.payload();
  do {
    wire::Frame frame;
    try {
      frame = desk_.parser.take(rest);
      asker.id = frame.id;
      for (const auto& [actor, member] : members_) {
        deliver(frame, *member, can_reply && frame.id != 0 ? &asker : nullptr);
      }
    } catch (const Unreadable& error) {
      const std::string why = fmt::format("'{}' cannot read it: {}", route_.name(), error.what());
      desk_.node.tally->rejected.add(1, why);
      asker.id = frame.id;
      if (can_reply) asker.fail(std::make_exception_ptr(Unreadable(why)));
      if (frame.body == nullptr) return;  // so nobody knows where the next frame starts
    }
  } while (!rest.empty());
}

void Listener::deliver(const wire::Frame& frame, const Member& member, const Asker* asker) const {
  if (route_.kind() == Route::Kind::topic) {
    const core::Cell* cell = core::find_actor(member.actor);
    if (cell != nullptr && cell->life != member.life) return;
  }
  const auto handler = std::ranges::find(member.handlers, frame.tag, &Handler::type);
  if (handler == member.handlers.end()) wire::throw_unknown_type(frame.tag);
  handler->deliver(member.actor, *frame.body, asker);
}

void Listener::remove(Id actor) {
  members_.erase(actor);
  if (members_.empty()) desk_.listeners.erase(key_of(route_, actor));
}

// Also checked before each delivery, since a process that was frozen may get to that first.
bool Listener::enforce_lease() {
  if (!lease_ || lease_->is_held()) return true;
  const Id actor = members_.begin()->first;
  log::error("the lease on '{}' could not be renewed, so its actor is killed", route_.name());
  core::kill_actor(actor);
  remove(actor);
  return false;
}

void Listener::ring() {
  const auto keep_alive = shared_from_this();
  if (enforce_lease()) arm(*core::here->alarms, lease_->held_until());
}

}  // namespace troupe::cluster::detail
