#include <gtest/gtest-spi.h>

#include <csignal>
#include <set>
#include <thread>
#include <unordered_set>

#include "runtime_aids.hpp"
#include "troupe/core/driver.hpp"
#include "troupe/net.hpp"
#include "troupe/observe.hpp"
#include "troupe/sim/gtest.hpp"

namespace {
namespace simulate_test {

using namespace std::chrono_literals;
using namespace troupe;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Word {
  std::string text;
};
struct Boom {};
struct Spin {};
struct Tick {};

struct Speaker : Actor<Speaker> {
  Speaker(Recipient<Word> to, std::string name) : listener(to) { to.send(Word{std::move(name)}); }
  void on(Word word) const { listener.send(std::move(word)); }
  static void on(Boom) { throw std::logic_error("boom"); }
  void on(Spin) { self().send(Spin{}); }
  Recipient<Word> listener;
};

// The order in which words from two shards and the pool arrive.
Task<std::string> race() {
  const Probe<Word> probe;
  spawn_on<Speaker>(1, probe, "a");
  spawn_on<Speaker>(2, probe, "b");
  auto job = blocking([](Recipient<Word> to) { to.send(Word{"c"}); }, Recipient<Word>{probe});
  std::string order;
  while (order.size() < 3) order += (co_await probe.next()).text;
  co_return order;
}

// Everything that might differ between two runs of one seed.
Task<std::string> story() {
  std::string told = co_await race();
  const Probe<Word> probe;
  std::unordered_set<Ref<Speaker>> speakers;
  for (int count = 0; count < 20; ++count) {
    const auto speaker = spawn_on<Speaker>(any_shard, probe, "x");
    speakers.insert(speaker);
    if (random_source().chance(0.5)) speaker.stop();
    co_await probe.next();
  }
  for (const Ref<Speaker> speaker : speakers) told += fmt::format(" {}", speaker);
  co_return fmt::format("{} {} {}", told, now().time_since_epoch().count(), random_source()());
}

std::string story_of(std::uint64_t seed) {
  sim::Trace trace;
  const std::string told = simulate({.seed = seed, .shards = 3, .trace = &trace}, story);
  return fmt::format("{} {}", told, trace.fingerprint());
}

TEST(Simulate, SeedsReachEveryOrder) {
  std::set<std::string> orders;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    orders.insert(simulate({.seed = seed, .shards = 3}, race));
  }
  EXPECT_EQ(orders.size(), 6);
}

TEST(Simulate, OneSeedIsOneRunWhateverRanBefore) {
  const std::string first = story_of(7);
  EXPECT_NE(story_of(8), first);
  EXPECT_EQ(story_of(7), first);
  const Runtime other{{.shards = 1}};  // so that the next run gets other ports
  EXPECT_EQ(story_of(7), first);
  std::thread{[&] { EXPECT_EQ(story_of(7), first); }}.join();
  EXPECT_TRUE(first.starts_with(simulate({.seed = 7, .shards = 3}, story))) << "with no trace";
}

TEST(Simulate, TheApplicationsRandomSourceFollowsTheSeedAlone) {
  const auto draw = []() -> Task<std::uint64_t> { co_return random_source()(); };
  EXPECT_EQ(simulate({.seed = 1}, draw), simulate({.seed = 1, .shards = 5}, draw));
  EXPECT_NE(simulate({.seed = 1}, draw), simulate({.seed = 2}, draw));
  const std::uint64_t afterwards = random_source()();
  simulate({.seed = 2}, draw);
  EXPECT_NE(random_source()(), afterwards);
}

TEST(Simulate, AYearOfIdleTimePassesAtOnce) {
  const Duration taken = simulate([]() -> Task<Duration> {
    const Instant start = now();
    co_await sleep(24h * 365);
    co_return now() - start;
  });
  EXPECT_GE(taken, 24h * 365);
  EXPECT_LT(taken, 24h * 365 + 1ms);
}

TEST(Simulate, ALoopThatWatchesTheClockEnds) {
  EXPECT_GT(simulate([]() -> Task<int> {
              int looks = 0;
              for (const Instant end = now() + 100us; now() < end;) ++looks;
              co_return looks;
            }),
            0);
}

TEST(Simulate, RethrowsTheAppsErrorOrAnUnwatchedFailure) {
  const aids::CapturedLog log;
  const auto app = []() -> Task<> {
    spawn_on<Speaker>(1, Probe<Word>{}, "").send(Boom{});
    throw std::range_error("from the app");
    co_return;
  };
  EXPECT_THAT([&] { simulate(app); }, ThrowsMessage<std::logic_error>("boom"));
  EXPECT_THROW(simulate({.rethrows_unwatched_failures = false}, app), std::range_error);
}

struct Call {};
struct Rival : Actor<Rival> {
  void on(Ref<Rival> peer) { other = peer; }
  Task<> on(Call) {
    if (const auto peer = std::exchange(other, {})) co_await peer.ask(Call{}, forever);
  }
  void on(Tick) { after(1h, Tick{}); }
  Ref<Rival> other;
};

TEST(Simulate, ADeadlockSaysWhoWaitsForWhom) {
  const aids::CapturedLog log;
  const auto app = []() -> Task<> {
    const auto one = spawn_on<Rival>(0);
    const auto two = spawn_on<Rival>(1);
    one.send(two);
    two.send(one);
    co_await one.ask(Call{}, forever);
  };
  EXPECT_THAT([&] { simulate(app); },
              ThrowsMessage<sim::NoProgress>(AllOf(
                  HasSubstr("nothing more can happen"),
                  HasSubstr("the app waits for simulate_test::Rival to answer"),
                  HasSubstr("Rival#0.1.0 suspended, 1 queued; handling simulate_test::Call, waits"),
                  HasSubstr("Rival#1.0.0 suspended; handling"))));
}

TEST(Simulate, ARunThatNeverEndsMeetsItsLimits) {
  const auto app = []() -> Task<> {
    spawn<Rival>().send(Tick{});
    co_await Probe<Word>{}.next();
  };
  EXPECT_THAT([&] { simulate({.time_limit = 24h}, app); },
              ThrowsMessage<sim::NoProgress>(
                  AllOf(HasSubstr("time_limit"), HasSubstr("a probe to receive"))));
  EXPECT_THAT([&] { simulate({.turn_limit = 1000}, app); },
              ThrowsMessage<sim::NoProgress>(HasSubstr("turn_limit of 1000")));
}

class Poller : public Actor<Poller> {
 public:
  explicit Poller(bool* has_saved) : has_saved_(has_saved) {}
  static Task<> on(Started) {
    while (true) co_await troupe::sleep(10ms);
  }
  Task<> on(Stopping) {
    co_await troupe::blocking([] {});
    *has_saved_ = now() < Instant{9500ms};
  }

 private:
  bool* has_saved_;
};

TEST(Simulate, AHandlerThatSleepsInALoopLeavesShutdownTimeToFinish) {
  const aids::CapturedLog log;
  bool has_saved = false;
  simulate({}, [&]() -> Task<> {
    spawn<Poller>(&has_saved);
    co_return;
  });
  EXPECT_TRUE(has_saved);
}

TEST(Simulate, ShutdownGivesUpAtItsVirtualDeadline) {
  const aids::CapturedLog log;
  const auto spinning = []() -> Task<> {
    spawn<Speaker>(Probe<Word>{}, "").send(Spin{});
    co_return;
  };
  EXPECT_THROW(simulate({.shutdown_timeout = 1ms}, spinning), ShutdownTimeout);
  const auto stuck = []() -> Task<> {
    static_cast<void>(blocking([] {}));
    co_return;
  };
  EXPECT_THAT([&] { simulate({.longest_job = forever}, stuck); },
              ThrowsMessage<ShutdownTimeout>(HasSubstr("1 unfinished pool job(s) on shard 0")));
}

TEST(Simulate, QuietWaitsForMessagesAndJobsButNotForTimers) {
  sim::for_each_seed(50, {.shards = 3}, []() -> Task<> {
    const Probe<Word> probe;
    spawn<Rival>().send(Tick{});
    const Recipient<Word> chain = spawn_on<Speaker>(2, spawn_on<Speaker>(1, probe, "a"), "b");
    auto job = blocking([](Recipient<Word> to) { to.send(Word{"c"}); }, chain);
    co_await sim::quiet();
    EXPECT_EQ(probe.size(), 3);
    EXPECT_LT(now(), Instant{1s});
  });
}

TEST(Simulate, ASignalReachesAnUnchangedApp) {
  EXPECT_TRUE(simulate([]() -> Task<bool> {
    Task<> signalled = shutdown_signal();
    sim::raise(SIGTERM);
    co_await signalled;
    co_return true;
  }));
}

TEST(Simulate, MisuseIsNamed) {
  const auto idle = []() -> Task<> { co_return; };
  EXPECT_THROW(simulate({.shards = 0}, idle), Misuse);
  EXPECT_THROW(simulate({.faults = {.reset = 5}}, idle), Misuse);
  EXPECT_THROW(simulate({.hosts = {{"db", {"not an address"}}}}, idle), Misuse);
  EXPECT_THAT([] { sim::reset_connections(); }, ThrowsMessage<Misuse>(HasSubstr("only under")));
  simulate([&]() -> Task<> {
    EXPECT_THROW(simulate(idle), Misuse);
    EXPECT_THAT([] { detail::this_driver().open_pipe(); },
                ThrowsMessage<Misuse>(HasSubstr("cannot be simulated")));
    co_return;
  });
}

TEST(Probe, AnswersAsksAndLosesNothingToATimeout) {
  const auto app = []() -> Task<> {
    const Probe<int(Word)> probe;
    EXPECT_THAT(co_await aids::error_from<Timeout>(timeout_after(1ms, probe.next())),
                HasSubstr("a probe to receive"));
    auto answer = Recipient<int(Word)>{probe}.ask(Word{"four"}, aids::patience);
    auto [word, reply] = co_await probe.next();
    reply.send(static_cast<int>(word.text.size()));
    EXPECT_EQ(co_await answer, 4);
    EXPECT_TRUE(probe.empty());
  };
  simulate(app);
  run({.shards = 1}, app);
}

TEST(Seeds, TheFirstFailureComesWithItsReplayAndTrace) {
  testing::TestPartResultArray failures;
  std::uint64_t last_seed = 0;
  {
    const testing::ScopedFakeTestPartResultReporter reporter{&failures};
    sim::for_each_seed(100, {.shards = 3}, [&](const sim::Options& options) {
      last_seed = options.seed;
      if (simulate(options, race) == "cba") throw std::runtime_error("backwards");
    });
  }
  ASSERT_EQ(failures.size(), 1);
  EXPECT_EQ(simulate({.seed = last_seed, .shards = 3}, race), "cba");
  EXPECT_THAT(failures.GetTestPartResult(0).message(),
              AllOf(HasSubstr("backwards"), HasSubstr(fmt::format("TROUPE_SEED={} ", last_seed)),
                    HasSubstr("--gtest_filter=Seeds.TheFirstFailure"),
                    HasSubstr("Speaker#2.0.0 <- its constructor")));
}

}  // namespace simulate_test
}  // namespace
