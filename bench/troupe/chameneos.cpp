// Creatures go to a mall, which pairs them up; each pair changes colour.
#include "savina.hpp"
#include "stage.hpp"

namespace bench::chameneos {
namespace {

using troupe::Ref;

class Creature;

struct Meet {
  Ref<Creature> who;
  Count colour;
};
struct Change {
  Count colour;
};
struct Closed {};

class Mall : public troupe::Actor<Mall> {
 public:
  explicit Mall(Count meetings) : left_(meetings) {}

  void on(Meet meet) {
    if (left_ == 0) {
      meet.who.send(Closed{});
    } else if (waiting_) {
      --left_;
      std::exchange(waiting_, std::nullopt)->send(meet);
    } else {
      waiting_ = meet.who;
    }
  }

 private:
  Count left_;
  std::optional<Ref<Creature>> waiting_;
};

class Creature : public troupe::Actor<Creature> {
 public:
  Creature(Count colour, Ref<Mall> mall, Ref<Tally> tally)
      : colour_(colour), mall_(mall), tally_(tally) {}

  void on(Go) { mall_.send(Meet{self(), colour_}); }
  void on(Meet other) {
    const Change change{mix_colours(colour_, other.colour)};
    other.who.send(change);
    on(change);
  }
  void on(Change change) {
    colour_ = change.colour;
    ++meetings_;
    on(Go{});
  }
  void on(Closed) { tally_.send(Done{meetings_}); }

 private:
  Count colour_;
  Count meetings_ = 0;
  Ref<Mall> mall_;
  Ref<Tally> tally_;
};

troupe::Task<> app(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  const auto mall = troupe::spawn<Mall>(args["count"]);
  std::vector<Ref<Creature>> creatures(args["actors"]);
  for (Count i = 0; i < std::ssize(creatures); ++i) {
    creatures[i] = troupe::spawn_on<Creature>(shard_for(i), i % 3, mall, tally);
  }
  co_await time_actors(tally, creatures);
}

const Workload workload{"chameneos", in_service<app>};

}  // namespace
}  // namespace bench::chameneos
