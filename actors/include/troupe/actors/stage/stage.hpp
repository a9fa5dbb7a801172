#pragma once

// The life of the actors on one shard. Everything here is for that shard's thread.
//
// Actor code runs in steps: a constructor, a handler up to its first suspension, or a coroutine
// from one suspension to the next. Steps never nest. A step that changes an actor's state only
// closes its gate; `settle` acts on that once the step is over.

#include <exception>

#include "troupe/actors/stage/cell.hpp"
#include "troupe/core/record.hpp"
#include "troupe/core/resident.hpp"

namespace troupe::detail {

class PendingReply;

/// The part of a shard's actor state that inline code needs.
struct Stage : Resident {
  Cell* running = nullptr;
  Cell* under_construction = nullptr;
  PendingReply* pending_reply = nullptr;
  std::uint32_t room_for_newborn = 0;  ///< see `expect_newborn`
  CellIndex cells;
};

inline Stage& this_stage() { return *static_cast<Stage*>(here->resident); }

/// Throws `Misuse`, naming `call`, unless an actor's code or the app is running.
Cell& running_actor(const char* call);

/// The cell of an actor of this shard that has not ended, or null. It may not be built yet.
inline Cell* find_actor(Id id) {
  Cell* cell = this_stage().cells.at(id.slot());
  return cell != nullptr && cell->id() == id ? cell : nullptr;
}

/// Takes a record whose actor's gate is not open: to wait for it, or as a dead letter.
void turn_away(Record& record) noexcept;

/// Ends the actor, opens its gate or has its waiting messages handled, as its state calls for.
void settle(Cell& cell) noexcept;

/// Has the actor fail when it is next settled. The first error counts.
void doom(Cell& cell, std::exception_ptr error, const Activity* during = nullptr) noexcept;

/// Call it in a `catch`. The actor fails, unless it has only refused a request.
void handler_threw(Cell& cell, const Activity& activity, const std::exception_ptr& error,
                   bool was_asked) noexcept;

/// Stops it when its present handler ends.
void request_stop(Cell& cell) noexcept;

/// An id on `shard`, for an actor that is yet to be built. Throws if there is no such shard.
Id lease_id(unsigned shard);
inline constexpr unsigned next_shard_in_turn = ~0U;

/// Brackets the construction of an object in a vacant or unbuilt cell. If `begin_build` returns
/// false the actor has ended, and the cell must be left alone.
bool begin_build(Cell& cell, const ActorType& type) noexcept;
void end_build(Cell& cell, void* object) noexcept;

/// The first few actors that one spawns on its own shard while being built are built right after
/// it. A tree then grows depth first, and need not be in memory all at once.
inline void expect_newborn() noexcept { this_stage().room_for_newborn = 32; }
void* place_for_newborn(std::size_t record_bytes) noexcept;
void build_newborn() noexcept;

/// Destroys the object and what it owns, in the guaranteed order. Waiting messages stay.
void unbuild(Cell& cell) noexcept;

/// Ends an actor for good: unbuilds it, tells its watchers and frees its cell.
void finish(Cell& cell, const std::exception_ptr& error) noexcept;

/// A step of an actor, carried by a record. `Step` has `operator()(Cell&)`, which may throw to fail
/// the actor, and static members `activity` and `kind`.
template <class Step>
std::byte* run_step(Record& record, Resident* resident) noexcept {
  Stage& stage = *static_cast<Stage*>(resident);
  const std::uint64_t target = record.target.bits();
  Cell* cell = stage.cells.at(record.target.slot());
  if (cell == nullptr || cell->gate != target) [[unlikely]] {
    turn_away(record);
    return Envelope<Step>::after(record);
  }
  stage.running = cell;
  try {
    Envelope<Step>::payload_of(record)(*cell);
  } catch (...) {
    handler_threw(*cell, Step::activity, std::current_exception(), false);
  }
  Envelope<Step>::discard(record);
  stage.running = nullptr;
  if (cell->gate != target) [[unlikely]] {
    settle(*cell);
  }
  return Envelope<Step>::after(record);
}

template <class Step>
inline constexpr const RecordType& step_type =
    record_type<Step, &run_step<Step>, Step::activity, Step::kind>;

/// Posts `Step{args...}` to an actor, from any thread.
template <class Step, class... Args>
[[gnu::always_inline]] inline void post_step(Id actor, Args&&... args) {
  post<Step>(step_type<Step>, actor, std::forward<Args>(args)...);
}

/// Hands `Step{args...}` to an actor of this shard as if its record had just come up in the lane.
/// Only for code that the loop calls directly, since the step may run before this returns.
template <class Step, class... Args>
void deliver_step(Id actor, Args&&... args) {
  const LooseRecord<Step> record{step_type<Step>, actor,
                                 Envelope<Step>::pack(std::forward<Args>(args)...)};
  here->activity.store(&Step::activity, std::memory_order_relaxed);
  run_step<Step>(*record, here->resident);
}

}  // namespace troupe::detail
