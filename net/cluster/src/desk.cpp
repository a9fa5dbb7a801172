#include "desk.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cursor.hpp"
#include "listener.hpp"

namespace troupe::cluster::detail {
namespace {

std::string reply_prefix_of(const NodeState& node) {
  return fmt::format("_INBOX.{}.{}", node.id, this_shard());
}

}  // namespace

class Desk::Errand final : public core::Strand, public core::Link<Errand>, public core::Pooled {
 public:
  explicit Errand(Task<> task) : task_(std::move(task)) {}
  ~Errand() = default;

  void step(std::coroutine_handle<> coroutine) noexcept override {
    Strand* former = std::exchange(core::here->strand, this);
    coroutine ? coroutine.resume() : void(core::TaskAccess::start(task_, nullptr));
    core::here->strand = former;
    if (core::TaskAccess::is_done(task_)) delete this;
  }

 private:
  Task<> task_;
};

// The loop is over by now, so waiting for the last flush holds up no actor.
Desk::Anchor::~Anchor() {
  node->desks[this_shard()] = nullptr;
  if (core::here->port != node->home_port) return;
  node->has_ended = true;
  node->uplink->stop();
}

Desk::Desk(NodeState& its_node)
    : anchor_{its_node.shared_from_this()},
      inbox_(std::make_shared<Inbox>(*this, its_node.options.receive_buffer_bytes, its_node.tally)),
      node(its_node),
      outbox(node, reply_prefix_of(node)),
      questions(*this, reply_prefix_of(node)) {
  node.uplink->add_inbox(inbox_);
}

Desk::~Desk() {
  while (const Errand* errand = errands_.pop_front()) delete errand;
  listeners.clear();
  for (const auto& [id, inlet] : inlets_) inlet->desk_ = nullptr;
  inbox_->close();
}

void Desk::receive(std::uint64_t subscription, Incoming message) {
  const auto found = inlets_.find(subscription);
  if (found != inlets_.end()) found->second->on_message(std::move(message));
}

void Desk::on_disconnected() {
  for (const auto& [id, inlet] : inlets_) inlet->on_disconnected();
}

void Desk::run_errand(Task<> task) {
  auto* errand = new Errand{std::move(task)};
  errands_.push_back(*errand);
  errand->step({});
}

void Desk::stop_listening() {
  for (const auto& [key, listener] : listeners) listener->stop_listening();
}

bool Desk::awaits_reply() const {
  const auto is_owed = [](const auto& follower) { return follower.second->is_owed_entries(); };
  return node.uplink->is_connected() &&
         (questions.is_awaited() || std::ranges::any_of(followers, is_owed));
}

Inlet::Inlet(Desk& desk, std::string subject, bool is_shared)
    : desk_(&desk), id_(desk.node.uplink->subscribe({std::move(subject), is_shared, desk.inbox_})) {
  desk.inlets_.emplace(id_, this);
}

Inlet::~Inlet() {
  if (desk_ == nullptr) return;
  desk_->inlets_.erase(id_);
  desk_->node.uplink->unsubscribe(id_);
}

void Asker::answer(wire::Body body) const {
  desk->outbox.add_frame({Outbox::Purpose::reply, subject, "ok", body, false, id});
}

void Asker::fail(const std::exception_ptr& error) const {
  std::string_view outcome = "failed";
  try {
    std::rethrow_exception(error);
  } catch (const Refused&) {
    outcome = "refused";
  } catch (const ActorGone&) {
    outcome = "gone";
  } catch (const Unreadable&) {
    outcome = "unreadable";
  } catch (...) {
    // Any other is just a failure.
  }
  constexpr std::size_t frame_room = 32;
  const std::size_t room = std::max(desk->node.uplink->max_frame_bytes(), frame_room) - frame_room;
  const std::string text = describe(error).substr(0, std::min<std::size_t>(room, 4096));
  desk->outbox.add_frame(
      {Outbox::Purpose::reply, subject, outcome, wire::Body::of(text), false, id});
}

void Asker::await(Task<> task) const { desk->run_errand(std::move(task)); }

}  // namespace troupe::cluster::detail
