// Waiting for a condition, a one-shot value or a callback, and cancelling deep waits.

#include <functional>
#include <thread>

#include "runtime_aids.hpp"

namespace {
namespace waiting {

using namespace std::chrono_literals;
using namespace troupe;
using aids::error_from;
using ::testing::HasSubstr;

struct Raise {};
struct Reach {
  int level;
};

class Gauge : public Actor<Gauge> {
 public:
  void on(Raise) {
    ++level_;
    changed_.notify();
  }
  void on(Reach reach, Reply<int> reply) { start(answer_at(reach.level, std::move(reply))); }

 private:
  Task<> answer_at(int wanted, Reply<int> reply) {
    co_await changed_.until([this, wanted] { return level_ >= wanted; });
    reply.send(level_);
  }

  int level_ = 0;
  Condition changed_;
};

TEST(Conditions, EndEachWaitWhenItsOwnTestPasses) {
  run({.shards = 2}, []() -> Task<> {
    const auto gauge = spawn_on<Gauge>(1);
    auto first = gauge.ask(Reach{1}, aids::patience);
    auto second = gauge.ask(Reach{2}, aids::patience);
    EXPECT_EQ(co_await gauge.ask(Reach{0}, aids::patience), 0);
    gauge.send(Raise{});
    EXPECT_EQ(co_await first, 1);
    EXPECT_FALSE(second.is_ready());
    gauge.send(Raise{});
    EXPECT_EQ(co_await second, 2);
  });
}

TEST(Conditions, AreNotPolledAndFailTheirWaitsWhenDestroyed) {
  run({.shards = 1}, []() -> Task<> {
    auto condition = std::make_unique<Condition>();
    int looks = 0;
    const auto never = [&looks] { return ++looks < 0; };
    EXPECT_THAT(co_await error_from<Timeout>(timeout_after(20ms, condition->until(never))),
                HasSubstr("a Condition to be met"));
    EXPECT_EQ(looks, 1);

    start([&]() -> Task<> { co_return condition.reset(); });
    EXPECT_THAT(co_await error_from<Abandoned>(condition->until(never)), HasSubstr("destroyed"));
    EXPECT_EQ(looks, 2);
  });
}

struct Notifier : Actor<Notifier> {
  static void on(std::shared_ptr<Condition> condition) {
    EXPECT_THROW(condition->notify(), Misuse);
  }
};

TEST(Conditions, RefuseOtherShardsAndThreads) {
  run({.shards = 2}, []() -> Task<> {
    const auto condition = std::make_shared<Condition>();
    condition->notify();
    co_await spawn_on<Notifier>(1).ask(condition, aids::patience);
    std::thread{[&] { EXPECT_THROW(condition->notify(), Misuse); }}.join();
  });
}

TEST(Callbacks, ResumeTheCoroutineOnItsOwnShard) {
  std::thread library;
  run({.shards = 1}, [&]() -> Task<> {
    const auto fetch = [&](std::function<void(int, const char*)> done) {
      library = std::thread{done, 200, "fine"};
    };
    using Outcome = std::pair<int, std::string>;
    EXPECT_EQ(co_await from_callback<Outcome>([&](auto done) { fetch(done); }),
              Outcome(200, "fine"));
    EXPECT_EQ(this_shard(), 0);
  });
  library.join();
}

TEST(Callbacks, MayComeAtOnceOrFailOrBeDropped) {
  run({.shards = 1}, []() -> Task<> {
    co_await from_callback([](auto done) { done(); });
    EXPECT_EQ(
        co_await error_from<Refused>(from_callback([](auto done) { done.fail(Refused("no")); })),
        "no");
    EXPECT_THAT(co_await error_from<Abandoned>(from_callback<int>([](auto /*done*/) {})),
                HasSubstr("without being given a value"));
  });
}

TEST(Callbacks, PassOnACaughtErrorWithItsOwnType) {
  const auto pass_on = [](auto done) {
    try {
      throw Refused("no");
    } catch (const std::exception& error) {
      done.fail(error);
    }
  };
  EXPECT_EQ(run([&] { return error_from<Refused>(from_callback(pass_on)); }), "no");
}

struct Flusher : Actor<Flusher> {
  Flusher(std::thread* thread, aids::Journal into) : library(thread), journal(std::move(into)) {}
  Task<> on(Stopping) {
    co_await from_callback([this](auto done) {
      *library = std::thread{[done] {
        std::this_thread::sleep_for(20ms);  // the library's work, during which all shards are idle
        done();
      }};
    });
    journal.add("flushed");
  }
  std::thread* library;
  aids::Journal journal;
};

TEST(Callbacks, ThatAHandlerAwaitsAreWaitedForByShutdown) {
  std::thread library;
  const aids::Journal journal;
  run({.shards = 2}, [&] { return spawn<Flusher>(&library, journal).started(); });
  library.join();
  EXPECT_THAT(journal.entries(), ::testing::ElementsAre("flushed"));
}

TEST(OneShots, TakeOnlyTheFirstOfRacingValues) {
  run({.shards = 1}, []() -> Task<> {
    const OneShot<std::unique_ptr<int>> shot;
    std::atomic<int> sum_of_winners = 0;
    const auto race = [&](int value) {
      if (shot.set(std::make_unique<int>(value))) sum_of_winners += value;
    };
    std::thread rival{race, 1};
    race(2);
    rival.join();
    EXPECT_EQ(*co_await shot.future(), sum_of_winners);
    EXPECT_FALSE(shot.fail(Refused("late")));
    EXPECT_THROW(static_cast<void>(shot.future()), Misuse);
  });
}

TEST(OneShots, CanBeSetAfterTheWaitAndTheRuntimeHaveGone) {
  const auto value = std::make_shared<int>();
  const auto shot = run({.shards = 1}, []() -> Task<OneShot<std::shared_ptr<int>>> {
    const OneShot<std::shared_ptr<int>> made;
    EXPECT_THROW(co_await timeout_after(1ms, made.future()), Timeout);
    co_return made;
  });
  EXPECT_TRUE(shot.set(value));
  EXPECT_EQ(value.use_count(), 1);
}

struct Descent {
  int depth;
  OneShot<> at_bottom;
  int unwound = 0;
  int out_of_order = 0;
};

struct Level {
  ~Level() { descent.out_of_order += descent.unwound++ == height ? 0 : 1; }
  Descent& descent;
  int height;
};

// Each kind of nesting in turn. The yield keeps the way down off the stack.
Task<> descend(Descent& descent, int height) {
  const Level level{descent, height};
  co_await yield();
  if (height == 0) {
    descent.at_bottom.set();
    co_await sleep(1h);
  } else if (height % 16 == 1) {
    co_await timeout_after(1h, descend(descent, height - 1));
  } else if (height % 16 == 2) {
    co_await when_all(sleep(1h), descend(descent, height - 1));
  } else {
    co_await descend(descent, height - 1);
  }
}

TEST(Cancelling, UnwindsAnyDepthInnermostFirst) {
  run({.shards = 1}, []() -> Task<> {
    Descent descent{.depth = 100'000};
    co_await when_any(descend(descent, descent.depth), descent.at_bottom.future());
    EXPECT_EQ(descent.unwound, descent.depth + 1);
    EXPECT_EQ(descent.out_of_order, 0);
  });
}

struct Pause {
  auto operator co_await() const { return sleep(1ms).operator co_await(); }
};

TEST(Tasks, AwaitAProgramsOwnWrapperOfTroupesAwaitables) {
  run({.shards = 1}, []() -> Task<> {
    const Instant start = now();
    co_await Pause{};
    EXPECT_GE(now() - start, 1ms);
  });
}

TEST(WaitsForAnEnd, CanBeDroppedOnAnyThreadAndAfterTheRuntime) {
  std::vector<Future<>> waits;
  run({.shards = 2}, [&]() -> Task<> {
    const auto gauge = spawn_on<Gauge>(1);
    waits.push_back(gauge.stopped());
    std::thread dropper{[wait = gauge.stopped()] {}};
    gauge.stop();
    co_await gauge.stopped();
    dropper.join();
    waits.push_back(spawn<Gauge>().stopped());
  });
  EXPECT_TRUE(waits.at(0).is_ready());
}

}  // namespace waiting
}  // namespace
