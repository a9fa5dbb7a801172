#include <any>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <thread>
#include <variant>

#include "runtime_aids.hpp"

namespace {
namespace timing {

using namespace std::chrono_literals;
using aids::error_from;
using testing::ElementsAre;
using testing::HasSubstr;
using troupe::Task;
using troupe::Timer;

struct Tick {
  int mark = 0;
};
struct Ticks {};
class Sleeper;
using Script = std::function<Task<>(Sleeper&)>;

class Sleeper : public troupe::Actor<Sleeper> {
 public:
  using Actor::after;
  using Actor::at;
  using Actor::every;

  Task<> on(Script script) { co_await script(*this); }
  void on(Tick tick) { ticks_.push_back(tick.mark); }
  void on(std::unique_ptr<int> mark) { ticks_.push_back(*mark); }
  std::vector<int> on(Ticks) { return ticks_; }

 private:
  std::vector<int> ticks_;
};

// Runs the script as a handler, and gives the ticks that had come by the time it was done.
std::vector<int> ticks_after(const Script& script) {
  return troupe::run({.shards = 1}, [&]() -> Task<std::vector<int>> {
    const auto sleeper = troupe::spawn<Sleeper>();
    co_await sleeper.ask(Script{[&](Sleeper& actor) -> Task<> {
      co_await script(actor);
      co_await troupe::sleep(2ms);
    }});
    co_return co_await sleeper.ask(Ticks{});
  });
}

TEST(ActorTimers, WithEqualDeadlinesFireInTheOrderSet) {
  EXPECT_THAT(ticks_after([](Sleeper& actor) -> Task<> {
                const troupe::Instant deadline = troupe::now() + 1ms;
                for (int mark = 0; mark < 5; ++mark) actor.at(deadline, Tick{mark});
                co_return;
              }),
              ElementsAre(0, 1, 2, 3, 4));
}

TEST(ActorTimers, DoNotDeliverATickThatWasWithdrawnWhileQueued) {
  EXPECT_THAT(ticks_after([](Sleeper& actor) -> Task<> {
                std::vector<Timer> timers;
                timers.reserve(5);
                for (int mark = 0; mark < 5; ++mark) timers.push_back(actor.after(0s, Tick{mark}));
                co_await troupe::sleep(2ms);
                timers[0].cancel();
                timers[1].pause();
                timers[2].reset(1h);
                timers[3].delay(1h);
              }),
              ElementsAre(4));
}

TEST(ActorTimers, LeaveABusyActorOneTickAtMost) {
  troupe::run({.shards = 1}, []() -> Task<> {
    const auto sleeper = troupe::spawn<Sleeper>();
    sleeper.send(Script{[](Sleeper& actor) -> Task<> {
      actor.every(100us, Tick{1}, {.cadence = troupe::Cadence::catch_up});
      co_await troupe::sleep(10ms);
      actor.self().send(Tick{2});
    }});
    std::vector<int> ticks;
    while (ticks.size() < 100) ticks = co_await sleeper.ask(Ticks{});
    EXPECT_THAT(std::vector(ticks.begin(), ticks.begin() + 3), ElementsAre(1, 2, 1));
  });
}

TEST(ActorTimers, CarryAMoveOnlyMessageOnce) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const auto sleeper = troupe::spawn<Sleeper>();
    Timer timer;
    co_await sleeper.ask(Script{[&](Sleeper& actor) -> Task<> {
      timer = actor.after(1h, std::make_unique<int>(9));
      co_return;
    }});
    timer.fire();
    EXPECT_THAT(co_await sleeper.ask(Ticks{}), ElementsAre(9));
    EXPECT_THROW(timer.reset(), troupe::Misuse);
    co_await troupe::spawn_on<Sleeper>(1).ask(Script{[timer](Sleeper&) -> Task<> {
      EXPECT_THROW(timer.cancel(), troupe::Misuse);
      co_return;
    }});
  });
}

class Plodder : public troupe::Actor<Plodder> {
 public:
  Plodder() { every(2ms, Tick{}, {.cadence = troupe::Cadence::fixed_delay}); }
  Task<> on(Tick) {
    EXPECT_GE(troupe::now() - last_end_, 2ms);
    co_await troupe::sleep(3ms);
    last_end_ = troupe::now();
    if (++ticks_ == 4) stop();
  }

 private:
  troupe::Instant last_end_ = troupe::now();
  int ticks_ = 0;
};

TEST(ActorTimers, WithAFixedDelayCountFromTheEndOfASuspendedHandler) {
  troupe::run([]() -> Task<> { co_await troupe::spawn<Plodder>().stopped(); });
}

TEST(Sleep, NeverEndsEarlyEvenAfterALongStep) {
  troupe::run([]() -> Task<> {
    for (const auto length : {0us, 50us, 200us, 1500us}) {
      std::this_thread::sleep_for(2ms);
      const auto start = std::chrono::steady_clock::now();
      co_await troupe::sleep(length);
      EXPECT_GE(std::chrono::steady_clock::now() - start, length);
    }
  });
}

Task<int> slow_answer(aids::Journal journal, troupe::Duration time) {
  const aids::Farewell farewell{journal, "unwound"};
  co_await troupe::sleep(time);
  co_return 42;
}

TEST(Timeouts, CancelTheWorkBeforeTheyThrow) {
  troupe::run([]() -> Task<> {
    const aids::Journal journal;
    try {
      co_await troupe::timeout_after(1ms, slow_answer(journal, 1h));
      ADD_FAILURE();
    } catch (const troupe::Timeout& timeout) {
      EXPECT_THAT(timeout.what(), HasSubstr("sleep"));
      EXPECT_THAT(journal.entries(), ElementsAre("unwound"));
    }
    EXPECT_EQ(co_await troupe::timeout_after(1h, slow_answer(journal, 1ms)), 42);
    EXPECT_THROW(co_await troupe::timeout_at(troupe::now(), troupe::sleep(1h)), troupe::Timeout);
  });
}

TEST(Timeouts, NestAndTheEarliestWins) {
  troupe::run([]() -> Task<> {
    using troupe::timeout_after;
    const auto shielded = [](troupe::Duration limit) -> Task<std::string> {
      co_return co_await error_from<troupe::Timeout>(timeout_after(limit, troupe::sleep(1h)));
    };
    EXPECT_THAT(co_await timeout_after(30min, shielded(1ms)), HasSubstr("0.001 s"));
    EXPECT_THAT(co_await error_from<troupe::Timeout>(timeout_after(2ms, shielded(30min))),
                HasSubstr("0.002 s"));
  });
}

/// It claims to be copyable, but copying it does not compile.
struct Marks {
  std::string label;
  std::optional<std::vector<std::unique_ptr<int>>> marks;
};

class HiddenMarks {
 public:
  explicit HiddenMarks(int mark) { marks_[0] = std::make_unique<int>(mark); }
  [[nodiscard]] int mark() const { return *marks_.at(0); }

 private:
  std::map<int, std::unique_ptr<int>> marks_;
};

struct Shown {
  HiddenMarks inner;
};

struct Either {
  int mark;
  std::variant<int, std::vector<std::unique_ptr<int>>> more;
};

struct Tree {
  std::string name;
  std::vector<Tree> branches;
  std::map<std::string, std::variant<int, std::string>> notes;
  std::any extra;
  std::optional<std::string> remark;
  std::function<void()> action;
};

/// Sets one timer, and sets it going again when it has fired, if that is possible.
template <class M>
struct Repeater : troupe::Actor<Repeater<M>> {
  explicit Repeater(aids::Journal into) : journal(std::move(into)) {}
  void on(std::unique_ptr<M> message) { timer = this->after(0s, std::move(*message)); }
  void on(Marks marks) { note(*marks.marks->at(0)); }
  void on(HiddenMarks marks) { note(marks.mark()); }
  void on(const Shown& shown) { note(shown.inner.mark()); }
  void on(Either either) { note(either.mark); }
  void on(Tree tree) { note(std::ssize(tree.branches)); }

  void note(std::int64_t mark) {
    journal.add(std::to_string(mark));
    try {
      journal.entries().size() == 1 ? timer.reset() : this->stop();
    } catch (const troupe::Misuse& refusal) {
      journal.add(refusal.what());
      this->stop();
    }
  }

  aids::Journal journal;
  Timer timer;
};

template <class M>
std::vector<std::string> repeats_of(M message) {
  const aids::Journal journal;
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const auto repeater = troupe::spawn<Repeater<M>>(journal);
    repeater.send(std::make_unique<M>(std::move(message)));
    co_await troupe::timeout_after(aids::patience, repeater.stopped());
  });
  return journal.entries();
}

TEST(ActorTimers, TakeEveryMessageThatSendTakesAndRepeatThoseThatCanBeKept) {
  Marks marks;
  marks.marks.emplace().push_back(std::make_unique<int>(1));
  EXPECT_THAT(repeats_of(std::move(marks)), ElementsAre("1", HasSubstr("set a new timer")));
  EXPECT_THAT(repeats_of(HiddenMarks{2}), ElementsAre("2", HasSubstr("set a new timer")));
  EXPECT_THAT(repeats_of(Either{5}), ElementsAre("5", HasSubstr("set a new timer")));
  EXPECT_THAT(repeats_of(Shown{HiddenMarks{3}}), ElementsAre("3", "3"));
  EXPECT_THAT(repeats_of(Tree{"oak", std::vector<Tree>(4)}), ElementsAre("4", "4"));
}

class Spinner : public troupe::Actor<Spinner> {
 public:
  Spinner() {
    self().send(Ticks{});
    every(0s, Tick{});
    start([]() -> Task<> {
      while (true) co_await troupe::yield();
    });
  }
  void on(Ticks) { self().send(Ticks{}); }
  void on(Tick) { after(0s, 0); }
  static void on(int) {}
};

class Heir : public troupe::Actor<Heir> {
 public:
  Heir(bool* is_over, bool ends_the_line) {
    *is_over |= ends_the_line;
    if (!*is_over) troupe::spawn<Heir>(is_over, false);
    stop();
  }
};

class Founder : public troupe::Actor<Founder> {
 public:
  explicit Founder(bool* is_over) {
    troupe::spawn<Heir>(is_over, false);
    troupe::spawn<Heir>(is_over, true);
  }
};

TEST(Fairness, AnEndlessLineOfConstructorsDoesNotStarveItsSiblings) {
  bool is_over = false;
  troupe::run({.shards = 1}, [&]() -> Task<> {
    troupe::spawn<Founder>(&is_over);
    while (!is_over) co_await troupe::sleep(1ms);
  });
  EXPECT_TRUE(is_over);
}

TEST(Fairness, EndlessSelfSendsAndZeroTimersStarveNobody) {
  const aids::CapturedLog log;
  troupe::run({.shards = 2}, []() -> Task<> {
    const std::array spinners{troupe::spawn_on<Spinner>(0), troupe::spawn_on<Spinner>(1)};
    for (int round = 0; round < 5; ++round) {
      co_await troupe::sleep(1ms);
      EXPECT_THAT(co_await troupe::spawn_on<Sleeper>(1).ask(Ticks{}), testing::IsEmpty());
      EXPECT_EQ(co_await troupe::blocking([] { return 3; }), 3);
    }
    for (const auto spinner : spinners) spinner.kill();
  });
}

}  // namespace timing
}  // namespace
