#include "overload.hpp"

#include <algorithm>
#include <utility>

#include "company.hpp"
#include "troupe/actors/stage/keyspace.hpp"

namespace troupe::detail {
namespace {

// Slowing an actor costs a message to every shard, so one that adds little is let off.
constexpr std::uint8_t tolerated_strikes = 32;

template <class Call>
void tell_other_shards(Call call) {
  for (std::uint32_t port = here->first_port; port < here->first_port + here->shard_count; ++port) {
    if (port != here->port) post_call(port_id(port), call);
  }
}

}  // namespace

bool Overload::intercept(Cell* sender, Record& record) noexcept {
  if (sender == nullptr || record.type->kind > RecordKind::request) return false;
  if (record.target == sender->id()) {
    if (sender->is_slowed) hold(record);
    return sender->is_slowed;
  }
  if (sender->is_slowed) {
    if (is_alias_of_running_actor(record.target)) let_go_of_held(sender->id());
    return false;
  }
  const auto [first, end] = causes_by_actor_.equal_range(record.target.bits());
  const auto found =
      std::find_if(first, end, [&](const auto& mark) { return mark.second.root != sender->id(); });
  if (found != end) {
    slow(*sender, found->second);
  } else if (router_.is_congested(record.target.shard())) {
    on_congestion(sender, record.target.shard());
  }
  return false;
}

void Overload::on_congestion(Cell* sender, unsigned bottleneck) {
  if (sender == nullptr || sender->is_slowed || ++sender->strikes <= tolerated_strikes) return;
  const auto [entry, is_new] = own_causes_.try_emplace(bottleneck);
  if (is_new) entry->second = begin_cause(port_id(here->port));
  slow(*sender, entry->second);
}

void Overload::on_relief(unsigned bottleneck) {
  end_cause_of(bottleneck);
  run_soon(waiting_);
}

void Overload::on_swamped(Cell& cell) {
  cell.is_swamped = true;
  mark(cell, own_causes_[cell.id().bits()] = begin_cause(cell.id()));
}

void Overload::on_caught_up(Cell& cell) {
  cell.is_swamped = false;
  end_cause_of(cell.id().bits());
}

bool Overload::delays_push(const Cell* sender, Id receiver) const {
  if (router_.is_congested(receiver.shard())) return true;
  if (causes_by_actor_.empty()) return false;
  // An actor cannot wait for an overload that only its own progress would end.
  const auto [first, end] = causes_by_actor_.equal_range(receiver.bits());
  return std::any_of(first, end, [&](const auto& mark) {
    return sender == nullptr || mark.second.root != sender->id();
  });
}

Overload::Cause Overload::begin_cause(Id root) {
  const Cause cause{root, here->port, ++last_episode_};
  actors_by_cause_.try_emplace(cause);
  return cause;
}

void Overload::end_cause(Cause cause) {
  forget(cause);
  tell_other_shards([cause] { this_company().overload.forget(cause); });
}

void Overload::end_cause_of(std::uint64_t source) {
  if (const auto entry = own_causes_.extract(source)) end_cause(entry.mapped());
}

void Overload::slow(Cell& sender, Cause cause) {
  sender.is_slowed = true;
  sender.strikes = 0;
  if (cause.announcer != here->port) {
    const auto [echo, is_new] = echoes_.try_emplace(cause);
    if (is_new) echo->second = begin_cause(cause.root);
    cause = echo->second;
  }
  mark(sender, cause);
}

void Overload::mark(const Cell& cell, Cause cause) {
  spread(cell.id(), cause);
  if (cell.extras != nullptr && cell.extras->alias) spread(cell.extras->alias, cause);
}

void Overload::spread(Id actor, Cause cause) {
  learn(actor, cause);
  tell_other_shards([actor, cause] { this_company().overload.learn(actor, cause); });
}

void Overload::learn(Id actor, Cause cause) {
  actors_by_cause_[cause].push_back(actor);
  causes_by_actor_.emplace(actor.bits(), cause);
  router_.divert(actor.shard());
}

void Overload::forget(Cause cause) {
  const auto entry = actors_by_cause_.extract(cause);
  if (!entry) return;
  for (const Id actor : entry.mapped()) {
    const auto [first, end] = causes_by_actor_.equal_range(actor.bits());
    causes_by_actor_.erase(
        std::find_if(first, end, [&](const auto& mark) { return mark.second == cause; }));
    router_.restore(actor.shard());
    if (actor.port() == here->port && actor != cause.root) release(actor);
  }
  if (const auto echo = echoes_.extract(cause)) end_cause(echo.mapped());
  run_soon(waiting_);
}

void Overload::release(Id actor) {
  if (Cell* cell = find_actor(actor)) cell->is_slowed = false;
  let_go_of_held(actor);
}

void Overload::let_go_of_held(Id actor) {
  const auto entry = held_.extract(actor.bits());
  while (entry && !entry.mapped().empty()) {
    entry.mapped().consume_first([](Record& held) noexcept { here->shard->router().append(held); });
  }
}

void run_on_relief(Deferred& work) noexcept { this_company().overload.run_on_relief(work); }

}  // namespace troupe::detail
