#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "troupe/actors/stage/extras.hpp"
#include "troupe/core/shard/router.hpp"

namespace troupe::detail {

/// What one shard knows of overload anywhere in the runtime.
///
/// Overload has a cause: an actor with too many waiting messages, or a congested lane or pool. An
/// actor that adds to it is slowed until that cause has passed, and so is whoever sends to a slowed
/// actor. Every shard is told who is overloaded, and diverts its lane to their shard so that it
/// sees who sends to them. All news of a cause goes out from one shard, and so arrives in order. A
/// shard whose actors are slowed by another's cause announces an echo of it, since that shard may
/// be stuck.
class Overload {
 public:
  explicit Overload(Router& router) : router_(router) {}

  bool intercept(Cell* sender, Record& record) noexcept;
  void on_congestion(Cell* sender, unsigned bottleneck);
  void on_relief(unsigned bottleneck);

  void on_swamped(Cell& cell);
  void on_caught_up(Cell& cell);

  /// Keeps a record that a slowed actor has for itself, until it is relieved.
  void hold(Record& record) { held_[record.target.bits()].push_back(record); }
  /// Posts them now, since the actor is reaching itself by another way, which must not overtake.
  void let_go_of_held(Id actor);
  /// Whether a push by the running actor should wait.
  [[nodiscard]] bool delays_push(const Cell* sender, Id receiver) const;
  void run_on_relief(Deferred& work) { waiting_.push_back(work); }
  void discard_held() { held_.clear(); }

 private:
  struct Cause {
    Id root;  // the swamped actor, or the port of the shard that has the bottleneck
    std::uint32_t announcer = 0;  // a port
    std::uint64_t episode = 0;
    auto operator<=>(const Cause&) const = default;
  };

  Cause begin_cause(Id root);
  void end_cause(Cause cause);
  void end_cause_of(std::uint64_t source);
  void slow(Cell& sender, Cause cause);
  void mark(const Cell& cell, Cause cause);
  void spread(Id actor, Cause cause);
  void learn(Id actor, Cause cause);
  void forget(Cause cause);
  void release(Id actor);

  Router& router_;
  std::uint64_t last_episode_ = 0;
  std::map<Cause, std::vector<Id>> actors_by_cause_;
  std::unordered_multimap<std::uint64_t, Cause> causes_by_actor_;
  std::unordered_map<std::uint64_t, Cause> own_causes_;  // by bottleneck, or swamped actor's id
  std::map<Cause, Cause> echoes_;
  std::unordered_map<std::uint64_t, Mailbox> held_;
  List<Deferred> waiting_;
};

}  // namespace troupe::detail
