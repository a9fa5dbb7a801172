// Who goes next in a simulation.

#include <algorithm>

#include "simulation.hpp"

namespace troupe::detail {
namespace {

// Now and then the system takes a thread's core away.
constexpr double hiccup_chance = 1.0 / 256;
constexpr std::chrono::microseconds longest_hiccup{200};

}  // namespace

// Returns false, and leaves the time as it is, if nothing can happen by `limit`.
bool Simulation::advance(Instant limit) {
  Player* player = next_player();
  const Instant next = std::min(player->next_turn, timeline.next_event());
  if (announce_quiet()) return true;
  if (next == Instant::max() || std::max(next, timeline.time()) > limit) return false;
  timeline.sleep_until(next);
  if (timeline.next_event() == next) {
    timeline.run_due_events();
  } else {
    take_turn(*player);
  }
  return true;
}

Simulation::Player* Simulation::next_player() {
  for (Player& player : players_) {
    if (!player.driver->take_wake_up() || !player.is_asleep) continue;
    player.is_asleep = false;
    const Duration delay = timeline.random.between(Duration{}, 4 * player.longest_turn);
    player.next_turn = timeline.after(delay);
  }
  return &*std::ranges::min_element(players_, {}, &Player::next_turn);
}

void Simulation::take_turn(Player& player) {
  ++turns_;
  Shard& shard = *player.shard;
  Port& port = Port::at(shard.context().port);
  Random& random = timeline.random;
  port.announce_waking();
  port.set_hungry(false);
  player.is_asleep = !shard.step(1 + random.below(player.largest_batch));
  if (shard.phase() == Phase::done) {
    player.is_asleep = true;
    player.next_turn = Instant::max();
  } else if (player.is_asleep) {
    port.set_hungry(true);
    port.announce_sleep();
    const Instant alarm = shard.next_alarm().value_or(Instant::max());
    player.next_turn = saturating_add(alarm, random.between(Duration{}, player.longest_turn));
  } else {
    const Duration longest = random.chance(hiccup_chance) ? longest_hiccup : player.longest_turn;
    player.next_turn = timeline.after(random.between(Duration{}, longest));
  }
}

Future<> Simulation::quiet() {
  static constexpr Activity activity{"", "all to be quiet"};
  shard_context("sim::quiet()");
  return quiet_waiters_.emplace_back().make_future(activity, forever);
}

bool Simulation::announce_quiet() {
  if (quiet_waiters_.empty() || timeline.next_event() != Instant::max() ||
      !std::ranges::all_of(players_, &Player::is_asleep)) {
    return false;
  }
  for (Promise<void>& waiter : std::exchange(quiet_waiters_, {})) waiter.set_value({});
  return true;
}

}  // namespace troupe::detail
