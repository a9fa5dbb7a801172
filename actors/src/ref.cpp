#include "troupe/actors/ref.hpp"

#include <fmt/format.h>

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

}  // namespace

void stop_actor(Id actor) { post_step<StopRequest>(actor); }

bool is_stop_request(const Record& record) { return record.type == &step_type<StopRequest>; }

void kill_actor(Id actor) {
  require_one_actor(actor, "kill()");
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

void require_one_actor(Id id, const char* call) {
  if (!is_alias(id)) return;
  throw Misuse(fmt::format(
      "{} needs one actor, but this Recipient stands for a key; co_await resolve() on the key, "
      "and use the Ref that it gives",
      call));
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
  if (is_alias(actor)) return fmt::format("{}#{}.key{}", type, actor.shard(), actor.slot());
  return fmt::format("{}#{}.{}.{}", type, actor.shard(), actor.slot(),
                     ShardGroup::shown_generation(actor));
}

}  // namespace troupe::detail

// Not inline, since the core.h of fmt 9 only declares what this calls.
fmt::format_context::iterator fmt::formatter<troupe::Id>::format(troupe::Id id,
                                                                 fmt::format_context& context,
                                                                 std::string_view type) const {
  return formatter<string_view>::format(troupe::detail::describe_actor(type, id), context);
}
