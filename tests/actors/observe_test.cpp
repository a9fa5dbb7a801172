#include "troupe/observe.hpp"

#include <condition_variable>
#include <limits>
#include <set>

#include "runtime_aids.hpp"

namespace {
namespace observe_test {

using namespace std::chrono_literals;
using namespace troupe;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Holds a thread until the log has named it, or until told.
class Trap : public log::Sink {
 public:
  bool hold_until_logged(std::string_view part) {
    std::unique_lock lock{mutex_};
    return changed_.wait_for(lock, aids::patience,
                             [&] { return text_.find(part) != std::string::npos; });
  }

  void write(const log::Entry& entry) override {
    const std::lock_guard lock{mutex_};
    text_ += fmt::format("{}|{}|{}|{}\n", log::to_string(entry.level),
                         entry.shard ? std::to_string(*entry.shard) : "", entry.actor, entry.text);
    changed_.notify_all();
  }

  std::string text() {
    const std::lock_guard lock{mutex_};
    return text_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string text_;
};

class Observing : public testing::Test {
 protected:
  void TearDown() override {
    log::set_sink(former_);
    log::set_level(log::Level::info);
  }

  std::shared_ptr<Trap> trap_ = std::make_shared<Trap>();
  std::shared_ptr<log::Sink> former_ = log::set_sink(trap_);
};

struct Nap {};
struct Poke {};
struct Fail {};
struct Resume {};
struct Block {
  std::shared_ptr<Trap> trap;
  std::string until;
};

struct Sleeper : Actor<Sleeper> {
  static Task<> on(Nap) { co_await sleep(1h); }
  static void on(Poke) { log::info("poked {} time", 1); }
  static void on(Fail) { throw std::runtime_error("as told"); }
  static bool on(const Block& block) { return block.trap->hold_until_logged(block.until); }
};

struct Hog : Actor<Hog> {
  explicit Hog(std::shared_ptr<Trap> shared) : trap(std::move(shared)) { hold("its constructor"); }
  ~Hog() { hold("its destructor"); }
  void on(Started) const { hold("troupe::Started"); }
  void on(Stopping) const { hold("troupe::Stopping"); }
  void on(Poke) { hold("Poke"), after(1ms, Nap{}); }
  void on(Nap) { hold("Nap"), self().send(Resume{}); }
  Task<> on(Resume) {
    co_await sleep(1ms);
    hold("Resume");
    start(linger());
  }
  Task<> linger() {
    co_await yield();
    hold("a started task");
    stop();
  }

  void hold(std::string_view what) const {
    const std::string_view space = what[0] < 'a' ? "observe_test::" : "";
    EXPECT_TRUE(trap->hold_until_logged(fmt::format("Hog handling {}{};", space, what)))
        << trap->text();
  }

  std::shared_ptr<Trap> trap;
};

TEST_F(Observing, AStallIsReportedWhileItLastsInEveryKindOfActorCode) {
  run({.shards = 2, .stall_limit = 8ms}, [&]() -> Task<> {
    co_await sleep(20ms);  // so that the watchdog has to be woken
    const auto hog = spawn_on<Hog>(1, trap_);
    hog.send(Poke{});
    co_await hog.stopped();
    const Metrics snapshot = co_await metrics(aids::patience);
    EXPECT_GE(snapshot.total("troupe_stalls_total", {{"shard", "1"}}), 7);
  });
  EXPECT_THAT(trap_->text(), HasSubstr("warning|||shard 1 has been stuck for 0.008 s in "));
}

// A loaded machine can stall any one try, but not every one.
TEST_F(Observing, WaitingIsNoStall) {
  const auto count_stalls = []() -> Task<double> {
    co_await sleep(40ms);
    co_return (co_await metrics(aids::patience)).total("troupe_stalls_total");
  };
  const Deadline deadline{aids::patience};
  while (run({.shards = 1, .stall_limit = 8ms}, count_stalls) != 0) {
    ASSERT_FALSE(deadline.has_passed());
  }
  EXPECT_THROW(Runtime({.stall_limit = 0s}), Misuse);
}

TEST_F(Observing, MetricsCountWhatEachShardHolds) {
  run({.shards = 2}, []() -> Task<> {
    const auto busy = spawn_on<Sleeper>(1);
    const auto failing = spawn_on<Sleeper>(1);
    spawn_on<Sleeper>(0);
    busy.send(Nap{});
    for (int count = 0; count < 3; ++count) busy.send(Poke{});
    failing.send(Fail{});
    failing.send(Poke{});

    const Metrics seen = co_await metrics(aids::patience);
    const Metrics::Labels second{{"shard", "1"}};
    EXPECT_EQ(seen.total("troupe_actors", {{"type", "observe_test::Sleeper"}}), 2);
    EXPECT_EQ(seen.total("troupe_actors", second), 1);
    EXPECT_EQ(seen.total("troupe_queued_messages", second), 3);
    EXPECT_EQ(seen.total("troupe_deepest_queue_messages"), 3);
    EXPECT_EQ(seen.total("troupe_failures_total", second), 1);
    EXPECT_EQ(seen.total("troupe_dead_letters_total", second), 1);
    EXPECT_EQ(seen.total("troupe_timers", second), 1);
    EXPECT_EQ(seen.total("troupe_shard_up"), 2);
    EXPECT_GE((co_await metrics(aids::patience)).total("troupe_messages_total", second), 8);
    busy.kill();
  });
}

TEST_F(Observing, AStuckShardHidesNoOther) {
  run({.shards = 2}, [&]() -> Task<> {
    auto released = spawn_on<Sleeper>(1).ask(Block{trap_, "go on"}, aids::patience);
    Metrics seen;
    while (seen.total("troupe_shard_up") == 0) seen = co_await metrics(20ms);
    EXPECT_EQ(seen.total("troupe_shard_up", {{"shard", "0"}}), 1);
    EXPECT_EQ(seen.total("troupe_shard_up", {{"shard", "1"}}), 0);
    EXPECT_THAT(co_await aids::error_from<Timeout>(list_actors(1ms)), HasSubstr("a shard"));
    log::info("go on");
    EXPECT_TRUE(co_await released);
  });
}

TEST_F(Observing, TheListingSaysWhatEachActorAwaits) {
  run({.shards = 2}, []() -> Task<> {
    const auto idle = spawn_on<Sleeper>(0);
    const auto busy = spawn_on<Sleeper>(1);
    busy.send(Nap{});
    busy.send(Poke{});
    std::vector<std::string> lines;
    for (const ActorInfo& actor : co_await list_actors(aids::patience)) {
      lines.push_back(to_string(actor));
    }
    EXPECT_THAT(lines,
                ElementsAre(fmt::format("{} idle", idle),
                            fmt::format("{} suspended, 1 queued; handling observe_test::Nap, "
                                        "waits for the end of a sleep",
                                        busy)));
    busy.kill();
  });
}

TEST_F(Observing, ALogEntryNamesItsShardAndActor) {
  run({.shards = 2}, []() -> Task<> { co_await spawn_on<Sleeper>(1).ask(Poke{}, aids::patience); });
  EXPECT_THAT(trap_->text(), HasSubstr("info|1|observe_test::Sleeper|poked 1 time\n"));
}

TEST_F(Observing, TheLogKeepsToItsLevelAndToOneLineAnEntry) {
  log::debug("unseen");
  log::set_level(log::Level::warning);
  log::info("unseen");
  log::error("{}", "one\ntwo\x1b[2J{}");
  EXPECT_EQ(trap_->text(), "error|||one\\ntwo\\x1b[2J{}\n");
}

TEST(Prometheus, AnyTextStaysInsideItsLabel) {
  Metrics metrics;
  metrics.counter("said_total", "Lines\nsaid \\ \"here\".", 2, {{"room", "a\"}\\\n\xff\xc3\xa9"}});
  metrics.counter("said_total", "", 1'000'000'000'000, {{"room", "b"}, {"kind", "x"}});
  metrics.gauge("level", "A level.", std::numeric_limits<double>::infinity());
  EXPECT_EQ(to_prometheus(metrics),
            "# HELP level A level.\n# TYPE level gauge\nlevel +Inf\n"
            "# HELP said_total Lines\\nsaid \\\\ \"here\".\n# TYPE said_total counter\n"
            "said_total{kind=\"x\",room=\"b\"} 1000000000000\n"
            "said_total{room=\"a\\\"}\\\\\\n\xef\xbf\xbd\xc3\xa9\"} 2\n");
}

TEST(Prometheus, BadNamesAreRefused) {
  Metrics metrics;
  EXPECT_THROW(metrics.gauge("two words", "", 1), Misuse);
  EXPECT_THROW(metrics.gauge("", "", 1), Misuse);
  EXPECT_THROW(metrics.gauge("level", "", 1, {{"1st", ""}}), Misuse);
  EXPECT_THROW(metrics.gauge("level_total", "", 1), Misuse);
  EXPECT_THROW(metrics.counter("said", "", 1), Misuse);
  EXPECT_THAT(metrics.families(), IsEmpty());
}

TEST(Randomness, CoversItsRangeAndNoMore) {
  Random random{1};
  std::set<std::uint64_t> values;
  std::set<Duration> times;
  for (int count = 0; count < 200; ++count) {
    values.insert(random.below(3));
    times.insert(random.between(5ns, 6ns));
    EXPECT_FALSE(random.chance(0));
    EXPECT_TRUE(random.chance(1));
  }
  EXPECT_THAT(values, ElementsAre(0, 1, 2));
  EXPECT_THAT(times, ElementsAre(5ns, 6ns));
  EXPECT_THROW(random.below(0), Misuse);
  EXPECT_THROW(random.between(2s, 1s), Misuse);
}

}  // namespace observe_test
}  // namespace
