// The list of live actors.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "ask_shards.hpp"
#include "company.hpp"
#include "troupe/actors/ref.hpp"
#include "troupe/core/timeout.hpp"
#include "troupe/observe.hpp"

namespace troupe {
namespace detail {
namespace {

ActorState state_of(const Cell& cell) {
  if (cell.state == CellState::unbuilt) return ActorState::restarting;
  if (cell.is_doomed || cell.wants_to_stop) return ActorState::stopping;
  if (!cell.has_started) return ActorState::starting;
  const bool is_suspended = cell.extras != nullptr && cell.extras->handler != nullptr;
  return is_suspended ? ActorState::suspended : ActorState::idle;
}

ActorInfo info_of(const Cell& cell) {
  ActorInfo info{.id = cell.id(),
                 .type = std::string{cell.type != nullptr ? cell.type->name : ""},
                 .state = state_of(cell),
                 .queued = waiting_messages(cell),
                 .is_overloaded = is_overloaded(cell)};
  if (cell.extras == nullptr) return info;
  if (const Coroutine* handler = cell.extras->handler) {
    info.handling = handler->activity().message;
    info.awaits = handler->describe_wait();
  }
  for (const Coroutine& task : cell.extras->tasks) {
    info.tasks.push_back(task.describe_wait());
  }
  return info;
}

}  // namespace

std::vector<ActorInfo> actors_of_this_shard(bool with_app) {
  std::vector<ActorInfo> actors;
  this_company().for_each_actor([&](const Cell& cell) {
    if (with_app || !is_app(cell)) actors.push_back(info_of(cell));
  });
  return actors;
}

}  // namespace detail

std::string to_string(const ActorInfo& actor) {
  constexpr std::array states{"starting", "idle", "suspended", "stopping", "restarting"};
  std::string text = fmt::format("{} {}", detail::describe_actor(actor.type, actor.id),
                                 states.at(static_cast<std::size_t>(actor.state)));
  if (actor.is_overloaded) text += ", overloaded";
  if (actor.queued != 0) text += fmt::format(", {} queued", actor.queued);
  if (!actor.handling.empty()) {
    text += fmt::format("; handling {}, waits for {}", actor.handling, actor.awaits);
  }
  for (const std::string& wait : actor.tasks) text += fmt::format("; a task waits for {}", wait);
  return text;
}

Task<std::vector<ActorInfo>> list_actors(Delay limit) {
  const Instant deadline = saturating_add(now(), limit.length());
  auto answers =
      detail::ask_shards("list_actors()", [] { return detail::actors_of_this_shard(false); });
  std::vector<ActorInfo> all;
  for (auto& answer : answers) {
    std::vector<ActorInfo> part = co_await timeout_at(deadline, std::move(answer));
    std::ranges::move(part, std::back_inserter(all));
  }
  co_return all;
}

}  // namespace troupe
