#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "ledger.hpp"
#include "troupe/troupe.hpp"

namespace programs {

class Player;

enum class Move : std::uint8_t {
  send,
  publish,
  subscribe,
  spawn,
  supervise,
  watch,
  set_timer,
  cancel_timer,
  postpone_timer,
  offload,
  start_task,
  flood,
  fail,
  stop_self,
  stop,
  kill,
  // These suspend.
  ask,
  push,
  nap,
  block,
  call,
  delegate,
  join,
};
inline constexpr std::size_t move_count = static_cast<std::size_t>(Move::join) + 1;

/// Has its receiver make some moves. It is large, so that floods congest lanes.
struct Cue {
  Postmark mark;
  int moves = 0;
  Tracer tracer;
  std::array<char, 200> ballast{};
};
/// The same for a coroutine, which answers with the cue's place.
struct Question {
  Cue cue;
};

/// Is answered from the pool, by way of a `Reply`.
struct Errand {
  Cue cue;
};

/// What the actors of one random program share. Refs pass through it, so that they can reach a
/// third shard before their actors are built.
class Play {
 public:
  struct Role {
    Name name = 0;
    troupe::Ref<Player> ref;
  };

  /// Each seed leaves some kinds of move out, so that the others get their chance.
  explicit Play(troupe::Random random)
      : mailbox_limit(random.chance(0.9) ? 1U << 20 : 1 + random.below(1500)),
        ledger(mailbox_limit < 1U << 20),
        moves_left(static_cast<int>(random.below(400))),
        floods_left(random.chance(0.15) ? 2 : 0),
        seed(random()) {
    for (std::size_t kind = 0; kind < move_count; ++kind) {
      const auto move = static_cast<Move>(kind);
      const bool is_fatal = move >= Move::fail && move <= Move::kill;
      repertoire.insert(repertoire.end(), random.below(is_fatal ? 2 : 4), move);
    }
    repertoire.insert(repertoire.end(), {Move::send, Move::send, Move::ask});
  }

  void add(Role role) {
    const std::lock_guard lock{mutex_};
    cast_.push_back(role);
  }

  Role pick(troupe::Random& random) {
    const std::lock_guard lock{mutex_};
    return cast_[random.below(cast_.size())];
  }

  const std::uint32_t mailbox_limit;
  Ledger ledger;
  std::vector<Move> repertoire;
  std::atomic<int> moves_left;
  std::atomic<int> floods_left;
  std::atomic<Name> last_name = 0;
  const std::uint64_t seed;
  troupe::Topic<Cue> topic;
  std::optional<troupe::Keyed<Player, Name>> keyed;

 private:
  std::mutex mutex_;
  std::vector<Role> cast_;
};

}  // namespace programs
