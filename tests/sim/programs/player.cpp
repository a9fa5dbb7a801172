// What a player checks as messages come. Its moves are in moves.cpp.

#include "player.hpp"

namespace programs {

/// Lives as long as a handler.
class Player::Turn {
 public:
  explicit Turn(Player& player) : player_(player), tracer_(player.frames_) {
    EXPECT_EQ(troupe::this_shard(), player.shard_);
    EXPECT_TRUE(player.has_started_) << "a message came before Started";
    EXPECT_FALSE(std::exchange(player.is_handling_, true)) << "two handlers at once";
  }
  ~Turn() { player_.is_handling_ = false; }

 private:
  Player& player_;
  Tracer tracer_;
};

Player::Player(Name name, Play* play, bool is_supervised)
    : play_(*play), name_(name), is_supervised_(is_supervised) {}

Player::~Player() {
  EXPECT_EQ(frames_, 0) << "an actor was destroyed before its coroutines";
  play_.ledger.on_destroyed(name_, had_stopping_);
}

void Player::add_to(Play& play, troupe::Random& random, bool has_parent) {
  const Name name = ++play.last_name;
  const auto shard = static_cast<unsigned>(random.below(troupe::shard_count()));
  if (random.chance(0.6)) {
    play.add({name, troupe::spawn_on<Player>(shard, name, &play)});
    return;
  }
  if (has_parent) play.ledger.excuse(name);  // it ends with its parent
  const troupe::RestartPolicy policy{.max_restarts = 1000,
                                     .backoff = std::chrono::microseconds{random.below(20)},
                                     .max_backoff = std::chrono::milliseconds{1}};
  play.add({name, troupe::supervise_on<Player>(shard, policy, name, &play, true)});
}

troupe::Task<> Player::on(troupe::Started) {
  EXPECT_FALSE(std::exchange(has_started_, true));
  const Turn turn{*this};
  if (name_ > 0) co_await make_any_moves(few());
  is_past_started_ = true;
}

troupe::Task<> Player::on(troupe::Stopping) {
  const Turn turn{*this};
  EXPECT_FALSE(std::exchange(had_stopping_, true));
  co_await make_any_moves(few());
}

void Player::receive(const Postmark& mark) {
  EXPECT_FALSE(known_dead_.contains(mark.sender)) << "a message came after its sender's Stopped";
  play_.ledger.on_received(mark, name_);
}

void Player::on(const Cue& cue) {
  const Turn turn{*this};
  receive(cue.mark);
  make_moves(cue.moves);
}

troupe::Task<int> Player::on(Question question) {
  const Turn turn{*this};
  receive(question.cue.mark);
  co_await make_any_moves(question.cue.moves);
  co_return question.cue.mark.among_all;
}

void Player::on(const Errand& errand, troupe::Reply<int> reply) {
  const Turn turn{*this};
  receive(errand.cue.mark);
  offload([](troupe::Reply<int> to, int answer) { to.send(answer); }, std::move(reply),
          errand.cue.mark.among_all);
  make_moves(errand.cue.moves);
}

void Player::on(Alarm alarm) {
  const Turn turn{*this};
  EXPECT_EQ(alarm.life, life_) << "a timer of a former life";
  const auto found = timers_.find(alarm.number);
  ASSERT_NE(found, timers_.end()) << "a timer came twice, or after cancel";
  EXPECT_GE(troupe::now(), found->second.due);
  if (--found->second.ticks_left == 0) timers_.extract(found).mapped().timer.cancel();
  make_moves(few());
}

void Player::on(const JobDone& done) {
  const Turn turn{*this};
  EXPECT_EQ(done.life, life_) << "a job of a former life";
  make_moves(few());
}

void Player::on(const troupe::Stopped& stopped) {
  const Turn turn{*this};
  const auto entry = watched_.extract(stopped.who);
  ASSERT_TRUE(entry) << "Stopped came twice, or to a later life";
  play_.ledger.on_reported_stopped(entry.mapped());
  known_dead_.insert(entry.mapped());
  make_moves(few());
}

}  // namespace programs
