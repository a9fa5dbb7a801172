#include <stdexcept>
#include <thread>

#include "runtime_aids.hpp"

namespace {
namespace asking {

using namespace std::chrono_literals;
using aids::error_from;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using troupe::Ref;
using troupe::Reply;
using troupe::Task;

struct Double {
  int value;
};
struct Throw {};
struct ThrowLater {};
struct ThrowHoldingReply {};
struct Refuse {};
struct Keep {};
struct Release {};
struct Drop {};
struct Hang {};
struct AskSelf {};
struct AskSelfFromTask {};
struct AskBack;

class Oracle : public troupe::Actor<Oracle> {
 public:
  explicit Oracle(aids::Journal journal = {}) : journal_(journal), farewell_(journal, "member") {}

  static int on(Double request) { return 2 * request.value; }
  static void on(Throw) { throw std::range_error{"plain"}; }
  static Task<int> on(ThrowLater) {
    co_await troupe::yield();
    throw std::range_error{"later"};
  }
  static void on(ThrowHoldingReply, Reply<int>) { throw std::range_error{"holding"}; }
  static int on(Refuse) { throw troupe::Refused{"not today"}; }
  void on(Keep, Reply<int> reply) { kept_ = std::move(reply); }
  Reply<int> on(Release) { return std::move(kept_); }
  static void on(Drop, Reply<>) {}

  Task<> on(const Hang&) {
    const aids::Farewell farewell{journal_, "outer frame"};
    Task<> inner = hang();
    const aids::Farewell later{journal_, "outer local"};
    try {
      co_await inner;
    } catch (...) {
      journal_.add("swallowed");
    }
  }

  Task<std::string> on(AskSelf) {
    try {
      co_await self().ask(Double{1});
    } catch (const troupe::Misuse& misuse) {
      co_return misuse.what();
    }
    co_return "answered";
  }
  void on(AskSelfFromTask, Reply<int> reply) {
    start([this, kept = std::move(reply)]() mutable -> Task<> {
      kept.send(co_await self().ask(Double{4}));
    });
  }
  Task<> on(AskBack request);

 private:
  Task<> hang() {
    const aids::Farewell farewell{journal_, "inner frame"};
    co_await troupe::sleep(1h);
  }

  aids::Journal journal_;
  aids::Farewell farewell_;
  Reply<int> kept_;
};

struct AskBack {
  Ref<Oracle> other;
  bool is_first;
};

Task<> Oracle::on(AskBack request) {
  co_await request.other.ask(AskBack{self(), false}, request.is_first ? 60s : 5ms);
}

class Asking : public testing::TestWithParam<unsigned> {
 protected:
  template <class Body>
  void with_oracle(Body body) {
    troupe::run({.shards = 2}, [&] { return body(troupe::spawn_on<Oracle>(GetParam(), journal)); });
  }

  aids::CapturedLog log;
  aids::Journal journal;
};

INSTANTIATE_TEST_SUITE_P(OnShard, Asking, testing::Values(0U, 1U));

TEST_P(Asking, Pipelines) {
  with_oracle([](Ref<Oracle> oracle) -> Task<> {
    std::vector<troupe::Future<int>> answers;
    answers.reserve(2000);
    for (int value = 0; value < 2000; ++value) answers.push_back(oracle.ask(Double{value}));
    for (int value = 2000; value-- > 0;) EXPECT_EQ(co_await answers[value], 2 * value);
    EXPECT_THROW(co_await answers[0], troupe::Misuse);
  });
}

TEST_P(Asking, GivesTheHandlersExceptionAndFailsOnlyThatActor) {
  with_oracle([](Ref<Oracle> oracle) -> Task<> {
    auto thrown = oracle.ask(Throw{});
    auto behind = oracle.ask(Double{1});
    EXPECT_EQ(co_await error_from<std::range_error>(std::move(thrown)), "plain");
    EXPECT_THAT(co_await error_from<troupe::ActorGone>(std::move(behind)),
                AllOf(HasSubstr("Oracle"), HasSubstr("Double")));
    const auto fresh = [&] { return troupe::spawn_on<Oracle>(oracle.shard()); };
    EXPECT_EQ(co_await error_from<std::range_error>(fresh().ask(ThrowLater{})), "later");
    EXPECT_EQ(co_await error_from<std::range_error>(fresh().ask(ThrowHoldingReply{})), "holding");
  });
  EXPECT_THAT(log.lines(),
              testing::Contains(testing::ContainsRegex("Oracle failed in .*Throw: pl")));
}

TEST_P(Asking, CanBeRefusedWithoutFailingTheActor) {
  with_oracle([](Ref<Oracle> oracle) -> Task<> {
    oracle.send(Refuse{});
    EXPECT_EQ(co_await error_from<troupe::Refused>(oracle.ask(Refuse{})), "not today");
    EXPECT_THAT(co_await error_from<troupe::ActorGone>(oracle.ask(Drop{})), HasSubstr("dropped"));
    EXPECT_EQ(co_await oracle.ask(Double{2}), 4);
  });
}

TEST_P(Asking, CanBeAnsweredLaterFromAnyThread) {
  with_oracle([](Ref<Oracle> oracle) -> Task<> {
    auto answer = oracle.ask(Keep{});
    Reply<int> reply = co_await oracle.ask(Release{});
    std::thread{[&] {
      reply.send(42);
      reply.send(43);
    }}.join();
    EXPECT_EQ(co_await answer, 42);
  });
}

TEST_P(Asking, TimesOutNamingTheActorAndTheMessage) {
  with_oracle([](Ref<Oracle> oracle) -> Task<> {
    EXPECT_THAT(co_await error_from<troupe::Timeout>(oracle.ask(Keep{}, 1ms)),
                AllOf(HasSubstr("0.001 s"), HasSubstr("Oracle"), HasSubstr("Keep")));
    (co_await oracle.ask(Release{})).send(1);
    auto kept = oracle.ask(Keep{});
    oracle.stop();
    EXPECT_THAT(co_await error_from<troupe::ActorGone>(std::move(kept)), HasSubstr("Keep"));
  });
}

TEST_P(Asking, OneselfFailsAtOnceExceptFromATask) {
  with_oracle([](Ref<Oracle> oracle) -> Task<> {
    EXPECT_THAT(co_await oracle.ask(AskSelf{}), HasSubstr("asked itself"));
    EXPECT_EQ(co_await oracle.ask(AskSelfFromTask{}), 8);
  });
}

TEST_P(Asking, InACycleEndsInATimeout) {
  with_oracle([](Ref<Oracle> oracle) -> Task<> {
    auto cycle = oracle.ask(AskBack{troupe::spawn<Oracle>(), true}, aids::patience);
    EXPECT_THAT(co_await error_from<troupe::Timeout>(std::move(cycle)), HasSubstr("Oracle"));
  });
}

TEST_P(Asking, AnActorThatIsKilledUnwindsItInnermostFirst) {
  with_oracle([](Ref<Oracle> oracle) -> Task<> {
    auto hung = oracle.ask(Hang{}, aids::patience);
    auto waiting = oracle.ask(Double{1}, aids::patience);
    co_await troupe::spawn_on<Oracle>(oracle.shard()).ask(Double{0});
    oracle.kill();
    EXPECT_THROW(co_await hung, troupe::ActorGone);
    EXPECT_THROW(co_await waiting, troupe::ActorGone);
    co_await oracle.stopped();
  });
  EXPECT_THAT(journal.entries(),
              ElementsAre("inner frame", "outer local", "outer frame", "member"));
}

enum class Plan : std::uint8_t { live, throw_in_constructor, throw_in_started, stop_at_once };

class Mortal : public troupe::Actor<Mortal> {
 public:
  Mortal(aids::Journal journal, Plan plan) : journal_(std::move(journal)), plan_(plan) {
    after(0s, Double{});
    if (plan == Plan::throw_in_constructor) throw std::range_error{"constructor"};
    if (plan == Plan::stop_at_once) stop();
  }
  Task<> on(troupe::Started) {
    co_await troupe::sleep(1ms);
    if (plan_ == Plan::throw_in_started) throw std::range_error{"started"};
    journal_.add("started");
  }
  void on(const std::string& text) {
    journal_.add(text);
    if (text == "quit") stop();
  }
  static void on(Double) {}
  Task<> on(troupe::Stopping) {
    co_await troupe::sleep(1ms);
    journal_.add("stopping");
  }

 private:
  aids::Journal journal_;
  Plan plan_;
};

TEST_P(Asking, ForTheStartGivesItsFailureEvenLater) {
  with_oracle([&](Ref<Oracle> oracle) -> Task<> {
    for (const auto& [plan, error] : {std::pair{Plan::throw_in_constructor, "constructor"},
                                      {Plan::throw_in_started, "started"},
                                      {Plan::live, "no exception"}}) {
      const auto mortal = troupe::spawn_on<Mortal>(oracle.shard(), journal, plan);
      EXPECT_EQ(co_await error_from<std::range_error>(mortal.started()), error);
      mortal.stop();
      co_await mortal.stopped();
      EXPECT_EQ(co_await error_from<std::range_error>(mortal.started()), error);
    }
  });
}

TEST_P(Asking, AnActorToStopLetsEarlierMessagesRunBetweenStartedAndStopping) {
  const aids::Journal seen;
  with_oracle([&](Ref<Oracle> oracle) -> Task<> {
    for (const char* middle : {"work", "quit"}) {
      const auto mortal = troupe::spawn_on<Mortal>(oracle.shard(), seen, Plan::live);
      mortal.send(std::string{middle});
      mortal.send(std::string{"more"});
      mortal.stop();
      mortal.send(std::string{"too late"});
      co_await mortal.stopped();
    }
    co_await troupe::spawn_on<Mortal>(oracle.shard(), seen, Plan::stop_at_once).stopped();
  });
  EXPECT_THAT(seen.entries(), ElementsAre("started", "work", "more", "stopping", "started", "quit",
                                          "stopping", "started", "stopping"));
}

Task<int> ready_at_once(int value) { co_return value; }

TEST(Tasks, ThatAreReadyAtOnceDoNotGrowTheStack) {
  const auto app = []() -> Task<int> {
    int sum = 0;
    for (int count = 0; count < 1'000'000; ++count) sum += co_await ready_at_once(1);
    co_return sum;
  };
  EXPECT_EQ(troupe::run({.shards = 1}, app), 1'000'000);
}

TEST(Tasks, BeginAfterTheirStarterAndUnwindWhenCancelled) {
  const aids::Journal journal;
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const auto work = [&](std::string name) -> Task<> {
      const aids::Farewell farewell{journal, name + " unwound"};
      journal.add(name + " began");
      co_await troupe::sleep(1h);
    };
    troupe::start(work("never")).cancel();
    const troupe::TaskHandle cancelled = troupe::start(work("first"));
    troupe::start(work("second"));
    journal.add("started");
    co_await troupe::sleep(1ms);
    EXPECT_TRUE(cancelled.is_running());
    cancelled.cancel();
    EXPECT_FALSE(cancelled.is_running());
    co_await troupe::sleep(1ms);
    journal.add("app ends");
  });
  EXPECT_THAT(journal.entries(), ElementsAre("started", "first began", "second began",
                                             "first unwound", "app ends", "second unwound"));
}

TEST(Tasks, ThatThrowFailTheirOwner) {
  const auto app = []() -> Task<> {
    troupe::start([]() -> Task<> {
      co_await troupe::yield();
      throw std::range_error{"background"};
    });
    co_await troupe::sleep(1h);
  };
  EXPECT_THROW(troupe::run(app), std::range_error);
}

}  // namespace asking
}  // namespace
