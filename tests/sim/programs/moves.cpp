// What a player does.

#include "player.hpp"

namespace programs {

using namespace std::chrono_literals;

std::optional<Move> Player::next_move() {
  if (--play_.moves_left < 0) return std::nullopt;
  return play_.repertoire[random_.below(play_.repertoire.size())];
}

void Player::make_moves(int count) {
  for (std::optional<Move> move; count > 0 && (move = next_move()); --count) {
    if (*move < Move::ask) {
      make(*move);
    } else if (const Play::Role role = pick(); role.name < 0) {
      (*play_.keyed)[role.name].send(Question{cue_for(role.name, 1 + few())});
    } else {
      role.ref.send(Question{cue_for(role.name, 1 + few())});
    }
  }
}

troupe::Task<> Player::make_any_moves(int count) {
  const Tracer frame{frames_};
  for (std::optional<Move> move; count > 0 && (move = next_move()); --count) {
    if (*move < Move::ask) {
      make(*move);
    } else {
      co_await make_slow(*move);
    }
  }
}

Play::Role Player::pick() {
  return random_.chance(0.2) ? Play::Role{.name = -1 - few()} : play_.pick(random_);
}

template <class Use>
auto Player::with_address(Play::Role role, Use use) {
  return role.name < 0 ? use((*play_.keyed)[role.name]) : use(role.ref);
}

Cue Player::cue_for(Name receiver, int moves) {
  const int among_direct = receiver != 0 ? play_.ledger.on_sent(life_, receiver) : 0;
  return {{name_, life_, ++sent_, among_direct}, moves, Tracer{play_.ledger.values}};
}

troupe::Duration Player::moment() { return random_.between(0s, 2us * (1 << random_.below(11))); }

void Player::fail() {
  if (name_ > 0 && (!is_supervised_ || had_stopping_ || !is_past_started_))
    play_.ledger.excuse(name_);
  throw PlantedFailure{};
}

void Player::supervise() {
  if (!supervisor_) {
    supervisor_.emplace(static_cast<troupe::Strategy>(random_.below(3)),
                        troupe::RestartPolicy{.max_restarts = static_cast<unsigned>(few() * few()),
                                              .backoff = moment(),
                                              .max_backoff = 2ms});
    play_.ledger.excuse(name_);  // it fails when that budget is spent
  }
  for (int left = 2; left > 0; --left) {
    const Name name = ++play_.last_name;
    const auto shard = static_cast<unsigned>(random_.below(troupe::shard_count()));
    play_.ledger.excuse(name);
    play_.add({name, supervisor_->spawn_on<Player>(shard, name, &play_, true)});
  }
}

void Player::set_timer() {
  const troupe::Duration delay = moment() + 1ns;
  const troupe::Instant due = troupe::now() + delay;
  const Alarm alarm{life_, ++last_timer_};
  const int ticks = 1 + few() / 2;
  timers_[alarm.number] = {ticks == 1 ? after(delay, alarm) : every(delay, alarm), due, ticks};
}

void Player::make(Move move) {
  const Play::Role role = pick();
  const auto send = [&](int moves) {
    with_address(role, [&](const auto& address) { address.send(cue_for(role.name, moves)); });
  };
  switch (move) {
    case Move::publish:
      play_.topic.publish(cue_for(0, few() / 2));
      break;
    case Move::subscribe:
      static_cast<void>(random_.chance(0.8) ? play_.topic.subscribe(self())
                                            : play_.topic.unsubscribe(self()));
      break;
    case Move::spawn:
      add_to(play_, random_, true);
      break;
    case Move::watch:
      if (role.name < 0) break;
      watch(role.ref);
      watched_[role.ref.id()] = role.name;
      break;
    case Move::supervise:
      supervise();
      break;
    case Move::set_timer:
      set_timer();
      break;
    case Move::postpone_timer:
      for (auto& [number, pending] : timers_) {
        const troupe::Duration delay = moment();
        pending.due = troupe::now() + delay;
        pending.timer.pause();
        pending.timer.delay(std::max(delay - pending.timer.fires_in(), 0ns));
        pending.timer.resume();
      }
      break;
    case Move::cancel_timer:
      if (!timers_.empty()) timers_.extract(timers_.begin()).mapped().timer.cancel();
      break;
    case Move::offload:
      offload([](JobDone done) { return done; }, JobDone{life_, Tracer{play_.ledger.values}});
      break;
    case Move::start_task:
      if (random_.chance(0.3)) task_.cancel();
      task_ = start(make_any_moves(1 + few()));
      break;
    case Move::flood:
      if (--play_.floods_left < 0) break;
      with_address(role, [&](const auto& address) {
        address.send(Question{cue_for(role.name, 4)});  // which may well suspend it
      });
      for (auto left = 1000 + random_.below(2500); left > 0; --left) send(left % 500 == 0 ? 2 : 0);
      break;
    case Move::fail:
      fail();
      break;
    case Move::stop_self:
      if (name_ > 0) play_.ledger.excuse(name_);
      stop();
      break;
    case Move::stop:
      if (role.name > 0) play_.ledger.excuse(role.name);
      with_address(role, [](const auto& address) { address.stop(); });
      break;
    case Move::kill:
      if (role.name < 0) break;
      play_.ledger.excuse(role.name);
      role.ref.kill();
      break;
    default:
      send(1 + few());
  }
}

troupe::Task<> Player::make_slow(Move move) {
  const Tracer frame{play_.ledger.values};
  const troupe::Duration length = moment();
  const troupe::Instant start = troupe::now();
  try {
    if (move == Move::ask) {
      co_await ask(pick());
    } else if (move == Move::delegate) {
      co_await ask<Errand>(pick());
    } else if (move == Move::call) {
      if (!tally_) tally_.emplace();
      const int expected = ++calls_;
      EXPECT_EQ(co_await tally_->call(&Tally::advance), expected);
    } else if (move == Move::push) {
      co_await push(pick());
    } else if (move == Move::nap) {
      co_await troupe::sleep(length);
      EXPECT_GE(troupe::now(), start + length);
    } else if (move == Move::block) {
      const auto echo = [](Life life, const Tracer&) { return life; };
      EXPECT_EQ(co_await troupe::timeout_after(length, troupe::blocking(echo, life_, frame)),
                life_);
    } else if (random_.chance(0.5)) {
      co_await troupe::timeout_after(length, troupe::when_all(ask(pick()), make_any_moves(2)));
    } else {
      co_await troupe::when_any(troupe::sleep(length), ask(pick()), make_any_moves(2));
    }
  } catch (const troupe::Timeout&) {
    EXPECT_GE(troupe::now(), start + length) << "a timeout came early";
  }
}

// Asks with no limit go only up the names. They make no cycle, so one that hangs has been lost.
template <class M>
troupe::Task<> Player::ask(Play::Role role) {
  if (role.name == name_) co_return;
  const troupe::Duration limit = role.name > name_ && few() != 0 ? troupe::forever : moment();
  auto answer = with_address(
      role, [&](const auto& address) { return address.ask(M{cue_for(role.name, few())}, limit); });
  const int expected = sent_;
  const troupe::Instant start = troupe::now();
  try {
    EXPECT_EQ(co_await answer, expected);
  } catch (const troupe::Timeout&) {
    EXPECT_GE(troupe::now() - start, limit) << "an ask timed out early";
  } catch (const troupe::ActorGone&) {
    // The actor ended first, or one of its tasks failed while the handler was suspended.
  } catch (const PlantedFailure&) {
    // The handler's own.
  }
}

troupe::Task<> Player::push(Play::Role role) {
  try {
    for (int left = few() == 0 ? 40 : 2; left > 0; --left) {
      co_await with_address(
          role, [&](const auto& address) { return address.push(cue_for(role.name, 0), 5ms); });
    }
  } catch (const troupe::Timeout&) {
    // Players can swamp each other while both are suspended.
  }
}

}  // namespace programs
