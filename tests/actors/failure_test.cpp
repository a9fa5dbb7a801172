#include <array>
#include <functional>
#include <random>

#include "runtime_aids.hpp"

namespace {
namespace failure {

using namespace std::chrono_literals;
using aids::error_from;
using aids::Journal;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;
using troupe::Ref;
using troupe::RestartPolicy;
using troupe::Strategy;
using troupe::Task;

constexpr RestartPolicy prompt{.max_restarts = 1000, .backoff = 0s};
constexpr RestartPolicy sluggish{.backoff = 1h};

struct Crash {};
struct Ping {};
struct Hang {};
struct Note {
  std::string text;
};
struct LastWords {
  troupe::Recipient<Note> to;
};
struct Watch {
  troupe::Recipient<Ping> whom;
};
struct Unwatch {
  troupe::Recipient<Ping> whom;
};
struct Subscribe {
  troupe::Topic<Note> topic;
};
// Runs inside the actor that it is sent to.
struct Do {
  std::function<Task<>()> work;
};

class Worker : public troupe::Actor<Worker> {
 public:
  Worker(Journal journal, std::string name) : journal_(std::move(journal)), name_(std::move(name)) {
    journal_.add("+" + name_);
    if (name_ == "broken") throw std::runtime_error("cannot start");
  }
  ~Worker() { journal_.add("-" + name_); }

  static void on(Crash) { throw std::runtime_error("crashed"); }
  int on(Ping) { return ++pings_; }
  static Task<> on(Hang) { co_await troupe::sleep(1h); }
  void on(const Note& note) { journal_.add(note.text); }
  void on(LastWords words) {
    words.to.send(Note{"last words"});
    throw std::runtime_error("crashed");
  }
  void on(Watch order) { watch(order.whom); }
  void on(Unwatch order) { unwatch(order.whom); }
  void on(troupe::Stopped stopped) { journal_.add("stopped: " + troupe::describe(stopped.error)); }
  Task<> on(Subscribe order) { co_await order.topic.subscribe(self()); }
  static Task<> on(Do order) { co_await order.work(); }

 private:
  Journal journal_;
  std::string name_;
  int pings_ = 0;
};

Task<> until_it_has(Journal journal, std::size_t entries) {
  while (journal.entries().size() < entries) co_await troupe::sleep(100us);
}

// Runs `app(journal)` on three shards with the log captured, and gives the journal.
template <class App>
std::vector<std::string> journal_of(App app) {
  const aids::CapturedLog log;
  const Journal journal;
  troupe::run({.shards = 3},
              [&]() -> Task<> { co_await troupe::timeout_after(aids::patience, app(journal)); });
  return journal.entries();
}

Ref<Worker> bystander(unsigned shard) { return troupe::spawn_on<Worker>(shard, Journal{}, ""); }

TEST(Watch, StoppedComesOnceAfterAllThatTheActorSent) {
  for (const unsigned shard : {1U, 2U}) {
    EXPECT_THAT(journal_of([shard](Journal journal) -> Task<> {
                  const auto watcher = troupe::spawn_on<Worker>(1, journal, "w");
                  const auto victim = bystander(shard);
                  watcher.send(Watch{victim});
                  co_await watcher.ask(Watch{victim});
                  victim.send(LastWords{watcher});
                }),
                ElementsAre("+w", "last words", "stopped: crashed", "-w"));
  }
}

TEST(Watch, AnActorThatHasGoneIsReportedAtOnce) {
  Ref<Worker> of_earlier_runtime;
  journal_of([&](Journal) -> Task<> { co_await (of_earlier_runtime = bystander(1)).started(); });
  EXPECT_THAT(journal_of([&](Journal journal) -> Task<> {
                const auto watcher = troupe::spawn<Worker>(journal, "w");
                const auto victim = bystander(1);
                victim.send(Crash{});
                co_await victim.stopped();
                for (const auto gone : {victim, of_earlier_runtime, Ref<Worker>{}}) {
                  watcher.send(Watch{gone});
                }
              }),
              UnorderedElementsAre("+w", "stopped: crashed", "stopped: ", "stopped: ", "-w"));
}

TEST(Watch, UnwatchHoldsBackAStoppedThatIsAlreadyWaiting) {
  EXPECT_THAT(journal_of([](Journal journal) -> Task<> {
                const auto watcher = troupe::spawn<Worker>(journal, "w");
                const auto victim = bystander(1);
                watcher.send(Watch{victim});
                watcher.send(Do{[=]() -> Task<> {
                  watcher.send(Unwatch{victim});
                  co_await troupe::yield();
                  victim.kill();
                  co_await victim.stopped();
                }});
                co_return;
              }),
              ElementsAre("+w", "-w"));
}

TEST(Supervise, RestartsBehindTheSameRefAndKeepsWaitingMessages) {
  EXPECT_THAT(journal_of([](Journal journal) -> Task<> {
                const auto worker = troupe::supervise_on<Worker>(1, {}, journal, "a");
                worker.send(Ping{});
                auto crash = worker.ask(Crash{});
                worker.send(Note{"kept"});
                EXPECT_EQ(co_await worker.ask(Ping{}), 1);
                EXPECT_EQ(co_await error_from<std::runtime_error>(std::move(crash)), "crashed");
              }),
              ElementsAre("+a", "-a", "+a", "kept", "-a"));
}

TEST(Supervise, BacksOffAndGivesUpWhenTheBudgetIsSpent) {
  EXPECT_THAT(journal_of([](Journal journal) -> Task<> {
                const troupe::Instant start = troupe::now();
                const auto worker = troupe::supervise_on<Worker>(
                    2, {.max_restarts = 3, .within = 1h, .backoff = 4ms}, journal, "broken");
                EXPECT_EQ(co_await error_from<std::runtime_error>(worker.started()),
                          "cannot start");
                EXPECT_GE(troupe::now() - start, 4ms + 8ms + 16ms);
              }),
              ElementsAre("+broken", "+broken", "+broken", "+broken"));
}

TEST(Supervise, OldRestartsLeaveTheBudget) {
  journal_of([](Journal journal) -> Task<> {
    const auto worker =
        troupe::supervise<Worker>({.max_restarts = 1, .within = 1ms, .backoff = 2ms}, journal, "a");
    for (int i = 0; i < 5; ++i) worker.send(Crash{});
    EXPECT_EQ(co_await worker.ask(Ping{}), 1);
  });
}

TEST(Supervise, AStopOrAKillEndsItDuringBackoff) {
  journal_of([](Journal) -> Task<> {
    for (const auto end : {&Ref<Worker>::stop, &Ref<Worker>::kill}) {
      const auto worker = troupe::supervise_on<Worker>(1, sluggish, Journal{}, "a");
      co_await error_from<std::runtime_error>(worker.ask(Crash{}));
      (worker.*end)();
      co_await worker.stopped();
    }
    const auto broken = troupe::supervise<Worker>({.within = 0s}, Journal{}, "broken");
    broken.send(Ping{});
    broken.stop();
    co_await broken.stopped();
  });
}

TEST(Supervise, ShutdownCutsBackoffShort) {
  EXPECT_THAT(journal_of([](Journal journal) -> Task<> {
                const auto worker = troupe::supervise_on<Worker>(1, sluggish, journal, "a");
                const auto broken = troupe::supervise<Worker>(sluggish, Journal{}, "broken");
                broken.send(Ping{});
                co_await error_from<std::runtime_error>(worker.ask(Crash{}));
                worker.send(Crash{});
                worker.send(Note{"not lost"});
              }),
              ElementsAre("+a", "-a", "+a", "-a", "+a", "not lost", "-a"));
}

TEST(Supervise, ANewLifeHearsNothingOfTheOld) {
  EXPECT_THAT(journal_of([](Journal journal) -> Task<> {
                const troupe::Topic<Note> topic;
                const auto worker = troupe::supervise_on<Worker>(1, prompt, journal, "a");
                const auto victim = bystander(0);
                troupe::register_name("a", worker);
                worker.send(Watch{victim});
                worker.send(Subscribe{topic});
                worker.send(Do{[=]() -> Task<> {
                  topic.publish(Note{"old news"});
                  victim.stop();
                  co_await victim.stopped();
                  throw std::runtime_error("crashed");
                }});
                co_await worker.ask(Ping{});
                EXPECT_EQ(topic.subscriber_count(), 0U);
                EXPECT_EQ(troupe::lookup<Worker>("a"), worker);
              }),
              ElementsAre("+a", "-a", "+a", "-a"));
}

TEST(Children, EndWithTheirParent) {
  journal_of([](Journal journal) -> Task<> {
    for (const bool is_killed : {false, true}) {
      const auto parent = bystander(1);
      std::vector<Ref<Worker>> children;
      co_await parent.ask(Do{[&]() -> Task<> {
        children = {troupe::spawn_child<Worker>(journal, "near"),
                    troupe::spawn_child_on<Worker>(2, journal, "far"),
                    troupe::supervise_on<Worker>(0, {}, journal, "supervised")};
        troupe::spawn_child<Worker>(journal, "early").stop();
        for (const auto child : children) is_killed ? child.send(Hang{}) : child.send(Note{"bye"});
        co_return;
      }});
      is_killed ? parent.kill() : parent.send(Crash{});
      for (const auto child : children) co_await child.stopped();
    }
    EXPECT_THAT(journal.entries(), Contains("bye").Times(3));
  });
}

TEST(Children, TheAppIsNoParent) {
  troupe::Runtime runtime{{.shards = 1}};
  const auto worker = runtime.block_on(
      []() -> Task<Ref<Worker>> { co_return troupe::supervise<Worker>({}, Journal{}, "a"); });
  EXPECT_EQ(runtime.block_on([&] { return worker.ask(Ping{}); }), 1);
}

// What happens once the middle one of three children, each on its own shard, has crashed.
std::vector<std::string> restarts_under(Strategy strategy) {
  std::vector<std::string> events;
  journal_of([&](Journal journal) -> Task<> {
    troupe::Supervisor supervisor{strategy};
    std::vector<Ref<Worker>> children;
    for (const char* name : {"a", "b", "c"}) {
      children.push_back(supervisor.spawn_on<Worker>(troupe::any_shard, journal, name));
      co_await children.back().started();
    }
    children[1].send(Crash{});
    for (const unsigned index : {1U, 0U, 2U}) co_await children[index].ask(Ping{});
    events = journal.entries();
    events.erase(events.begin(), events.begin() + 3);
  });
  return events;
}

TEST(Supervisor, RestartsByItsStrategyInOrderAcrossShards) {
  EXPECT_THAT(restarts_under(Strategy::one_for_one), ElementsAre("-b", "+b"));
  EXPECT_THAT(restarts_under(Strategy::rest_for_one), ElementsAre("-b", "-c", "+b", "+c"));
  EXPECT_THAT(restarts_under(Strategy::one_for_all),
              ElementsAre("-b", "-c", "-a", "+a", "+b", "+c"));
}

class Branch : public troupe::Actor<Branch> {
 public:
  explicit Branch(const Journal& journal) : leaf_(children_.spawn_on<Worker>(2, journal, "leaf")) {}
  Ref<Worker> on(Ping) const { return leaf_; }

 private:
  troupe::Supervisor children_{Strategy::one_for_one, {.max_restarts = 1, .within = 1h}};
  Ref<Worker> leaf_;
};

TEST(Supervisor, EscalatesUpTheTreeToTheApp) {
  const Journal journal;
  const auto app = [&](Journal) -> Task<> {
    troupe::Supervisor root{Strategy::one_for_one, {.max_restarts = 1, .within = 1h}};
    const auto branch = root.spawn_on<Branch>(1, journal);
    while (true) {
      const Ref<Worker> leaf = co_await branch.ask(Ping{});
      leaf.send(Crash{});
      leaf.send(Crash{});
      co_await leaf.stopped();
      if (journal.entries().size() >= 8) co_await troupe::sleep(1h);
    }
  };
  EXPECT_THAT([&] { journal_of(app); },
              testing::ThrowsMessage<std::runtime_error>(testing::StrEq("crashed")));
  EXPECT_THAT(journal.entries(), Contains("+leaf").Times(4));
}

TEST(Supervisor, ChildrenLeaveWhenTheyStopAndStopWhenItGoes) {
  EXPECT_THAT(journal_of([](Journal journal) -> Task<> {
                Ref<Worker> resting;
                {
                  troupe::Supervisor supervisor{Strategy::one_for_all, sluggish};
                  const auto leaver = supervisor.spawn_on<Worker>(1, Journal{}, "");
                  resting = supervisor.spawn_on<Worker>(2, journal, "a");
                  leaver.stop();
                  co_await leaver.stopped();
                  EXPECT_EQ(supervisor.size(), 1U);
                  resting.send(Crash{});
                  resting.send(Note{"not lost"});
                  co_await until_it_has(journal, 2);
                }
                co_await resting.stopped();
              }),
              ElementsAre("+a", "-a", "+a", "not lost", "-a"));
}

TEST(Supervisor, RandomCrashesLoseNoMessageAndKeepTheOrder) {
  for (const auto strategy :
       {Strategy::one_for_one, Strategy::one_for_all, Strategy::rest_for_one}) {
    journal_of([strategy](Journal) -> Task<> {
      troupe::Supervisor supervisor{strategy, prompt};
      std::array<Journal, 5> journals;
      std::array<std::vector<std::string>, 5> sent;
      std::vector<Ref<Worker>> children;
      for (const Journal& journal : journals) {
        children.push_back(supervisor.spawn_on<Worker>(troupe::any_shard, journal, ""));
      }
      std::mt19937 random{11};
      for (int i = 0; i < 600; ++i) {
        const std::size_t who = random() % 5;
        if (random() % 10 == 0) children[who].send(Crash{});
        if (random() % 40 == 0) co_await children[who].ask(Ping{}, aids::patience);
        children[who].send(Note{sent[who].emplace_back(std::to_string(i))});
      }
      for (std::size_t who = 0; who < 5; ++who) {
        co_await children[who].ask(Ping{}, aids::patience);
        std::vector<std::string> got = journals[who].entries();
        std::erase_if(got, [](const std::string& entry) { return entry == "+" || entry == "-"; });
        EXPECT_EQ(got, sent[who]);
      }
    });
  }
}

}  // namespace failure
}  // namespace
