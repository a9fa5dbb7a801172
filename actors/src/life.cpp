// How an actor's object is built and destroyed, and who hears of it.

#include <fmt/format.h>

#include <algorithm>

#include "company.hpp"
#include "troupe/actors/actor.hpp"

namespace troupe::detail {
namespace {

constexpr std::size_t remembered_failures = 1024;

// The coroutines go first, since they may use everything else.
void release_belongings(Cell& cell) {
  if (cell.extras == nullptr) return;
  Extras& extras = *cell.extras;
  cancel_handler(cell);
  while (!extras.tasks.empty()) delete &extras.tasks.back();
  extras.timers.retire_all();
  while (Owned* owned = extras.owned.pop_front()) owned->on_owner_ended();
  extras.mailbox.prepend(extras.stash);
}

void remember_failure(const Cell& cell, const std::exception_ptr& error) {
  auto& failures = this_company().recent_failures;
  if (failures.size() == remembered_failures) failures.pop_front();
  failures.push_back({cell.id(), error, cell.has_started});
}

}  // namespace

bool begin_build(Cell& cell, const ActorType& type) noexcept {
  Company& company = this_company();
  cell.type = &type;
  if (cell.is_doomed || company.phase >= Phase::destroying) [[unlikely]] {
    finish(cell, cell.is_doomed ? cell.extras->error : nullptr);
    return false;
  }
  if (company.phase == Phase::stopping && type.stopping != nullptr) {
    company.has_actors_to_tell = true;
  }
  cell.state = CellState::building;
  cell.has_started = cell.is_stopping_queued = false;
  company.running = company.under_construction = &cell;
  return true;
}

void end_build(Cell& cell, void* object) noexcept {
  Stage& stage = this_stage();
  cell.object = object;
  cell.state = CellState::alive;
  if (!cell.is_doomed && cell.type->started != nullptr) cell.type->started(cell);
  stage.running = stage.under_construction = nullptr;
  settle(cell);
}

void mark_started(Cell& cell) noexcept {
  cell.has_started = true;
  if (cell.extras == nullptr) return;
  List<Watcher> untold;
  untold.splice(cell.extras->watchers);
  while (Watcher* watcher = untold.pop_front()) {
    cell.extras->watchers.push_back(*watcher);
    watcher->on_started();
  }
}

void tell_stopping(Cell& cell) noexcept {
  if (cell.was_told_stopping) return;
  cell.was_told_stopping = true;
  const Running running{&cell};
  cell.type->stopping(cell);
}

void unbuild(Cell& cell) noexcept {
  if (cell.state != CellState::alive) return;
  const Running running{&cell};
  cell.close();
  cell.state = CellState::unbuilt;
  release_belongings(cell);
  if (cell.object != nullptr) cell.type->destroy(std::exchange(cell.object, nullptr));
  release_belongings(cell);  // whatever the destructor has set up
  if (cell.extras != nullptr) cell.extras->kept_arguments.clear();
  ++cell.life;
}

void finish(Cell& cell, const std::exception_ptr& error) noexcept {
  Company& company = this_company();
  unbuild(cell);
  release_belongings(cell);  // those that it was given while it had no object
  if (cell.is_swamped) company.overload.on_caught_up(cell);
  if (error && !is_app(cell)) remember_failure(cell, error);
  const Id id = cell.id();
  const std::unique_ptr<Extras> extras{cell.extras};
  company.free_cell(cell);
  if (!extras) return;

  extras->mailbox.discard();
  bool is_unwatched = error && !extras->was_killed;
  while (Watcher* watcher = extras->watchers.pop_front()) {
    is_unwatched = is_unwatched && !watcher->reports_errors();
    watcher->on_ended(id, error);
  }
  if (is_unwatched && company.system.on_unwatched_failure) {
    company.system.on_unwatched_failure(error);
  }
}

void add_watcher(Id actor, Watcher& watcher) noexcept {
  if (Cell* cell = find_actor(actor)) {
    extras_of(*cell).watchers.push_back(watcher);
    if (cell->has_started) watcher.on_started();
    return;
  }
  const auto& failures = this_company().recent_failures;
  const auto found = std::ranges::find(failures, actor, &Company::Failure::actor);
  const bool has_failed = found != failures.end();
  // A watcher that wants only the start leaves this list when it hears of it.
  List<Watcher> listening;
  listening.push_back(watcher);
  if (!has_failed || found->had_started) watcher.on_started();
  if (listening.pop_front() != nullptr)
    watcher.on_ended(actor, has_failed ? found->error : nullptr);
}

Cell& running_actor(const char* call) {
  shard_context(call);
  if (this_stage().running == nullptr) {
    throw Misuse(fmt::format("{} works only in an actor or in the app", call));
  }
  return *this_stage().running;
}

void throw_not_spawned(std::string_view type) {
  throw Misuse(fmt::format("{0} is an actor: make one with troupe::spawn<{0}>(...)", type));
}

void throw_not_running(std::string_view type, const char* call) {
  throw Misuse(fmt::format("{} is for {}'s own code; from elsewhere, use its Ref", call, type));
}

}  // namespace troupe::detail
