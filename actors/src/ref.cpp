#include "troupe/actors/ref.hpp"

#include <fmt/format.h>

#include <memory>

#include "company.hpp"

namespace troupe::detail {
namespace {

struct StopRequest {
  static constexpr Activity activity{"", "a request to stop"};
  static constexpr RecordKind kind = RecordKind::request;
  void operator()(Cell& cell) const { request_stop(cell); }
};

void mark_killed(Cell& cell) {
  Extras& extras = extras_of(cell);
  if (std::exchange(extras.was_killed, true)) return;
  const std::string_view name = cell.type != nullptr ? cell.type->name : "the actor";
  doom(cell, std::make_exception_ptr(Killed(fmt::format("{} was killed", name))));
}

enum class Milestone : std::uint8_t { start, end };

// Answers its promise even if the actor's shard has gone, since then the actor has too.
class MilestoneWatcher final : public Watcher {
 public:
  MilestoneWatcher(Promise<void> promise, Milestone milestone)
      : promise_(std::move(promise)), milestone_(milestone) {}
  ~MilestoneWatcher() {
    if (milestone_ == Milestone::end) promise_.set_value({});
  }

 private:
  void on_started() noexcept override {
    if (milestone_ == Milestone::end) return;
    promise_.set_value({});
    delete this;
  }

  void on_ended(Id /*actor*/, const std::exception_ptr& error) noexcept override {
    if (milestone_ == Milestone::start && error) promise_.set_error(error);
    delete this;
  }

  Promise<void> promise_;
  Milestone milestone_;
};

Future<> await_milestone(Id actor, const Activity& activity, Milestone milestone) {
  shard_context(milestone == Milestone::start ? "started()" : "stopped()");
  Promise<void> promise;
  Future<> future = promise.make_future(activity, forever);
  auto watcher = std::make_unique<MilestoneWatcher>(std::move(promise), milestone);
  if (actor.port() == here->port) {
    add_watcher(actor, *watcher.release());
  } else {
    post_call(actor, [actor, kept = std::move(watcher)]() mutable {
      add_watcher(actor, *kept.release());
    });
  }
  return future;
}

}  // namespace

void stop_actor(Id actor) { post_step<StopRequest>(actor); }

bool is_stop_request(const Record& record) { return record.type == &step_type<StopRequest>; }

void kill_actor(Id actor) {
  // On its own shard it takes no further step from now on, but cannot be destroyed inside this one.
  if (actor && actor.port() == here->port) {
    if (Cell* cell = find_actor(actor)) mark_killed(*cell);
  }
  post_express_call(actor, [actor] {
    if (Cell* cell = find_actor(actor)) {
      mark_killed(*cell);
      settle(*cell);
    }
  });
}

Future<> await_start(Id actor, const Activity& activity) {
  return await_milestone(actor, activity, Milestone::start);
}

Future<> await_end(Id actor, const Activity& activity) {
  return await_milestone(actor, activity, Milestone::end);
}

void require_no_self_ask(const Activity& activity) {
  const auto* coroutine = static_cast<const Coroutine*>(here->strand);
  if (coroutine != nullptr && coroutine->Link<Extras>::is_linked()) return;  // a started task
  throw Misuse(fmt::format(
      "{} asked itself {} from a handler, and so could never answer; call the code directly, or "
      "ask from a started task",
      activity.actor, activity.message));
}

std::exception_ptr reply_dropped(const Activity& activity) noexcept {
  return std::make_exception_ptr(ActorGone(fmt::format(
      "{} did not answer {}: it stopped, or dropped its Reply", activity.actor, activity.message)));
}

std::string describe_actor(std::string_view type, Id actor) {
  if (!actor) return fmt::format("{}#none", type);
  return fmt::format("{}#{}.{}.{}", type, actor.shard(), actor.slot(),
                     ShardGroup::shown_generation(actor));
}

}  // namespace troupe::detail
