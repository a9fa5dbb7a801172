#pragma once

#include <map>
#include <set>
#include <stdexcept>

#include "play.hpp"

namespace programs {

struct PlantedFailure : std::runtime_error {
  PlantedFailure() : std::runtime_error("planted") {}
};

/// An actor that makes random moves, and checks what it can see of the guarantees.
class Player : public troupe::Actor<Player> {
 public:
  struct Alarm {
    Life life;
    int number;
  };
  struct JobDone {
    Life life;
    Tracer tracer;
  };

  Player(Name name, Play* play, bool is_supervised = false);
  ~Player();

  static void add_to(Play& play, troupe::Random& random, bool has_parent);

  troupe::Task<> on(troupe::Started);
  troupe::Task<> on(troupe::Stopping);
  void on(const Cue& cue);
  troupe::Task<int> on(Question question);
  void on(const Errand& errand, troupe::Reply<int> reply);
  void on(Alarm alarm);
  void on(const JobDone& done);
  void on(const troupe::Stopped& stopped);

 private:
  class Turn;
  struct Pending {
    troupe::Timer timer;
    troupe::Instant due;
    int ticks_left;
  };
  struct Tally {
    int advance() { return ++count; }
    int count = 0;
  };

  void receive(const Postmark& mark);
  std::optional<Move> next_move();
  void make_moves(int count);
  troupe::Task<> make_any_moves(int count);
  void make(Move move);
  troupe::Task<> make_slow(Move move);

  Play::Role pick();
  /// Calls `use` with the role's `Ref` or `KeyedRef`.
  template <class Use>
  auto with_address(Play::Role role, Use use);
  Cue cue_for(Name receiver, int moves);
  int few() { return static_cast<int>(random_.below(4)); }
  troupe::Duration moment();
  void fail();
  void supervise();
  void set_timer();
  template <class M = Question>
  troupe::Task<> ask(Play::Role role);
  troupe::Task<> push(Play::Role role);

  Play& play_;
  const Name name_;
  const bool is_supervised_;
  const Life life_ = play_.ledger.on_built(name_);
  const unsigned shard_ = troupe::this_shard();
  troupe::Random random_{troupe::Random{play_.seed + life_}()};
  int sent_ = 0;
  bool has_started_ = false;
  bool is_past_started_ = false;
  bool had_stopping_ = false;
  bool is_handling_ = false;
  std::atomic<int> frames_ = 0;
  int last_timer_ = 0;
  std::map<int, Pending> timers_;
  std::map<troupe::Id, Name> watched_;
  std::set<Name> known_dead_;
  troupe::TaskHandle task_;
  std::optional<troupe::Supervisor> supervisor_;
  std::optional<troupe::Blocking<Tally>> tally_;
  int calls_ = 0;
};

}  // namespace programs
