#pragma once

#include <exception>
#include <forward_list>
#include <memory>

#include "troupe/actors/stage/coroutine.hpp"
#include "troupe/actors/stage/mailbox.hpp"
#include "troupe/actors/stage/stage.hpp"
#include "troupe/core/pooled.hpp"
#include "troupe/core/service.hpp"
#include "troupe/timers/timer.hpp"

namespace troupe::detail {

/// Something that one life of an actor owns, such as a subscription or a child.
class Owned : public Link<Owned> {
 public:
  /// The life is over: its coroutines have unwound, and its object is about to be destroyed.
  virtual void on_owner_ended() noexcept = 0;

 protected:
  Owned() = default;
  ~Owned() = default;
};

/// Hears of an actor's milestones, on the actor's shard. It has left the list when `on_ended`
/// comes.
class Watcher : public Link<Watcher> {
 public:
  /// The constructor and `Started` have succeeded. It may leave the list or destroy itself.
  virtual void on_started() noexcept {}
  /// `error` is null if the actor stopped of its own accord or on request.
  virtual void on_ended(Id actor, const std::exception_ptr& error) noexcept = 0;
  /// Whether the program hears of a failure through this watcher.
  [[nodiscard]] virtual bool reports_errors() const { return true; }

 protected:
  Watcher() = default;
  ~Watcher() = default;
};

/// Decides what becomes of an actor that has failed. It is destroyed when the actor ends for good.
class Supervision {
 public:
  virtual ~Supervision() = default;
  /// The cell is unbuilt. Returning true promises a later `begin_build` or `finish`.
  virtual bool will_restart(Cell& cell, const std::exception_ptr& error) noexcept = 0;
};

/// What most actors never need, kept apart so that an idle one is small.
struct Extras : Pooled {
  Mailbox mailbox;
  Mailbox stash;                  ///< goes back ahead of the mailbox when a life ends
  Coroutine* handler = nullptr;   ///< the suspended one
  List<Coroutine, Extras> tasks;  ///< oldest first
  TimerOwner timers;
  List<Owned> owned;
  List<Watcher> watchers;
  std::unique_ptr<Supervision> supervision;
  std::exception_ptr error;  ///< why it is doomed
  Id alias;                  ///< what senders know it by if they have only its key
  std::forward_list<std::shared_ptr<const void>> kept_arguments;
  /// Messages that wait outside the mailbox, for which its first ticket stands as well.
  std::uint32_t behind_ticket = 0;
  bool was_killed = false;
};

/// A target for records that find their actors on arrival. No actor has its generation.
inline Id alias_id(std::uint32_t port, std::uint32_t slot = 0) {
  return Id{port, slot % CellIndex::max_slots, (1U << Id::generation_bits) - 1};
}

inline bool is_alias(Id id) { return id == alias_id(id.port(), id.slot()); }

/// Throws `Misuse`, naming `call`, if `id` is that of a `Recipient` made from a key.
void require_one_actor(Id id, const char* call);

/// Never slot 0, which is for topics: nothing may make their publishers wait.
inline Id alias_of_key(std::uint32_t port, std::uint64_t hash) {
  return alias_id(port, static_cast<std::uint32_t>(hash) | 1U);
}

inline Extras& extras_of(Cell& cell) {
  if (cell.extras == nullptr) cell.extras = new Extras;
  return *cell.extras;
}

inline std::size_t waiting_messages(const Cell& cell) {
  const Extras* extras = cell.extras;
  if (extras == nullptr) return 0;
  return std::size_t{extras->mailbox.size()} + extras->stash.size() + extras->behind_ticket;
}

/// Call it after the mailbox or the stash has grown or shrunk, to apply their limits.
void weigh_mailbox(Cell& cell) noexcept;

/// Has `watcher` hear of the end of `actor`, which is on this shard: at once, if it has ended. Of
/// the actors that have, the shard remembers the errors of the last 1024 that failed.
void add_watcher(Id actor, Watcher& watcher) noexcept;

/// Whether the actor's sources of work should pause: it is far behind, or has sent to one that is.
inline bool is_overloaded(const Cell& cell) { return cell.is_swamped || cell.is_slowed; }

/// Runs `work` soon after any overload that this shard knows of has passed. Look again then.
void run_on_relief(Deferred& work) noexcept;

}  // namespace troupe::detail
