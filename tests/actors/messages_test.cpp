#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <random>
#include <set>
#include <thread>
#include <unordered_set>

#include "runtime_aids.hpp"

namespace {
namespace messages {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using troupe::Ref;
using troupe::Task;

struct Number {
  unsigned sender;
  int value;
};
struct Count {};

// Checks that each sender's numbers come one by one. It suspends now and then.
class Checker : public troupe::Actor<Checker> {
 public:
  Task<> on(Number number) {
    EXPECT_FALSE(std::exchange(is_inside_, true));
    EXPECT_EQ(number.value, next_.at(number.sender)++);
    if (++count_ % 37 == 0) co_await troupe::yield();
    is_inside_ = false;
  }
  int on(Count) const { return count_; }

 private:
  std::array<int, 8> next_{};
  int count_ = 0;
  bool is_inside_ = false;
};

struct Produce {
  Ref<Checker> to;
  unsigned sender;
  int count;
};

class Producer : public troupe::Actor<Producer> {
 public:
  static Task<> on(Produce order) {
    std::mt19937 random{order.sender};
    for (int value = 0; value < order.count; ++value) {
      const Number number{order.sender, value};
      const auto choice = random() % 100;
      if (choice == 0) {
        co_await order.to.ask(number, aids::patience);
      } else if (choice < 30) {
        co_await order.to.push(number);
      } else {
        order.to.send(number);
      }
    }
    co_await order.to.ask(Count{}, aids::patience);
  }
};

TEST(Messages, ArriveInOrderWhateverTheMixOfSendPushAndAsk) {
  troupe::run({.shards = 8}, []() -> Task<> {
    const auto checker = troupe::spawn_on<Checker>(1);
    std::vector<troupe::Future<>> done;
    done.reserve(8);
    for (unsigned shard = 0; shard < 8; ++shard) {
      done.push_back(
          troupe::spawn_on<Producer>(shard).ask(Produce{checker, shard, 3000}, aids::patience));
    }
    for (auto& future : done) co_await future;
    EXPECT_EQ(co_await checker.ask(Count{}), 24'000);
  });
}

TEST(Messages, FromOtherThreadsArriveInOrder) {
  troupe::Runtime runtime{{.shards = 2}};
  const auto checker =
      runtime.block_on([]() -> Task<Ref<Checker>> { co_return troupe::spawn_on<Checker>(1); });
  std::vector<std::thread> threads;
  threads.reserve(3);
  for (unsigned sender = 0; sender < 3; ++sender) {
    threads.emplace_back([=] {
      for (int value = 0; value < 5000; ++value) checker.send(Number{sender, value});
    });
  }
  for (auto& thread : threads) thread.join();
  runtime.block_on([&]() -> Task<> {
    while (co_await checker.ask(Count{}, aids::patience) < 15'000) {
    }
    EXPECT_EQ(co_await checker.ask(Count{}), 15'000);
  });
}

struct Note {
  std::string text;
};

class Scribe : public troupe::Actor<Scribe> {
 public:
  explicit Scribe(aids::Journal journal) : journal_(std::move(journal)) { journal_.add("built"); }
  void on(const Note& note) { journal_.add(note.text); }
  unsigned on(Count) const { return troupe::this_shard(); }

 private:
  aids::Journal journal_;
};

TEST(Messages, NeverRunInsideTheCallThatSendsThem) {
  const aids::Journal journal;
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const auto scribe = troupe::spawn<Scribe>(journal);
    scribe.send(Note{"handled"});
    journal.add("sent");
    co_await scribe.ask(Note{"asked with an aggregate that holds a long string"});
  });
  EXPECT_THAT(journal.entries(), ElementsAre("sent", "built", "handled", HasSubstr("aggregate")));
}

TEST(Messages, RunOnTheShardOfTheirActor) {
  troupe::run({.shards = 3}, []() -> Task<> {
    std::set<unsigned> shards;
    for (int count = 0; count < 3; ++count) {
      const auto scribe = troupe::spawn_on<Scribe>(troupe::any_shard, aids::Journal{});
      EXPECT_EQ(co_await scribe.ask(Count{}), scribe.shard());
      shards.insert(scribe.shard());
    }
    EXPECT_THAT(shards, ElementsAre(0, 1, 2));
  });
}

std::atomic<int> live_payloads = 0;

// Knows its own address, so a bitwise move would show.
template <std::size_t bytes, std::size_t alignment, bool moves_safely>
struct alignas(alignment) Tracked {
  Tracked() { ++live_payloads; }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): both kinds are under test
  Tracked(Tracked&& other) noexcept(moves_safely) : Tracked() { EXPECT_TRUE(other.is_whole()); }
  ~Tracked() {
    EXPECT_TRUE(is_whole());
    self = nullptr;
    --live_payloads;
  }
  [[nodiscard]] bool is_whole() const {
    return self == this && reinterpret_cast<std::uintptr_t>(this) % alignment == 0;
  }

  const Tracked* self = this;
  std::array<char, bytes> padding;
};

struct Nap {};

class Inspector : public troupe::Actor<Inspector> {
 public:
  static Task<> on(Nap) { co_await troupe::sleep(1ms); }
  template <std::size_t bytes, std::size_t alignment, bool moves_safely>
  bool on(const Tracked<bytes, alignment, moves_safely>& payload) {
    return payload.is_whole();
  }
  static std::unique_ptr<int> on(std::unique_ptr<int> value) { return value; }
};

template <class Payload>
Task<> send_every_way(unsigned shard) {
  const auto inspector = troupe::spawn_on<Inspector>(shard);
  EXPECT_TRUE(co_await inspector.ask(std::move(*std::make_unique<Payload>())));
  inspector.send(Nap{});
  EXPECT_TRUE(co_await inspector.ask(std::move(*std::make_unique<Payload>())));
  inspector.stop();
  inspector.send(std::move(*std::make_unique<Payload>()));
}

TEST(Messages, OfAnyMovableTypeAreMovedProperlyAndDestroyedOnce) {
  const aids::CapturedLog log;
  troupe::run({.shards = 2}, []() -> Task<> {
    for (const unsigned shard : {0U, 1U}) {
      co_await send_every_way<Tracked<8, 8, true>>(shard);
      co_await send_every_way<Tracked<8, 8, false>>(shard);
      co_await send_every_way<Tracked<8, 256, true>>(shard);
      co_await send_every_way<Tracked<16 << 20, 8, true>>(shard);
      EXPECT_EQ(*co_await troupe::spawn_on<Inspector>(shard).ask(std::make_unique<int>(7)), 7);
    }
  });
  EXPECT_EQ(live_payloads, 0);
}

class Relay : public troupe::Actor<Relay> {
 public:
  static Task<> on(Ref<Scribe> scribe) { co_await scribe.ask(Note{"relayed"}); }
};

TEST(Refs, WorkWhenAThirdShardOvertakesTheConstruction) {
  const aids::Journal journal;
  troupe::run({.shards = 3}, [&]() -> Task<> {
    const auto relay = troupe::spawn_on<Relay>(2);
    const auto scribe = troupe::spawn_on<Scribe>(1, journal);
    // This handler holds the request to build back, while another thread gets in first.
    std::thread{[=] { scribe.send(Note{"early"}); }}.join();
    std::this_thread::sleep_for(5ms);
    co_await relay.ask(scribe);
  });
  EXPECT_THAT(journal.entries(), ElementsAre("built", "early", "relayed"));
}

TEST(Refs, ThatAreStaleNeverReachAnotherActor) {
  const aids::CapturedLog log;
  const aids::Journal journal;
  std::unordered_set<Ref<Scribe>> stale;
  for (int runtime = 0; runtime < 3; ++runtime) {
    troupe::run({.shards = 1}, [&]() -> Task<> {
      for (int count = 0; count < 2100; ++count) {
        const auto scribe = troupe::spawn<Scribe>(aids::Journal{});
        EXPECT_TRUE(stale.insert(scribe).second);
        scribe.stop();
        co_await scribe.stopped();
      }
      for (int count = 0; count < 70; ++count) troupe::spawn<Scribe>(journal);
      for (const auto ref : stale) ref.send(Note{"misdelivered"});
    });
  }
  EXPECT_THAT(journal.entries(), testing::Each("built"));
  EXPECT_THAT(log.lines(), testing::Contains(testing::ContainsRegex("dead letter.*Note.*Scribe")));
  EXPECT_LT(log.lines().size(), 50U);
}

TEST(Refs, AreSmallValuesThatCanBeEmpty) {
  static_assert(sizeof(Ref<Scribe>) == 8 && std::is_trivially_copyable_v<Ref<Scribe>>);
  const aids::CapturedLog log;
  troupe::run({.shards = 2}, []() -> Task<> {
    const Ref<Scribe> nobody;
    EXPECT_FALSE(nobody);
    nobody.kill();
    co_await nobody.stopped();
    EXPECT_THAT(co_await aids::error_from<troupe::ActorGone>(nobody.ask(Count{})),
                HasSubstr("gone"));
    EXPECT_THAT(fmt::format("{}", troupe::spawn_on<Scribe>(1, aids::Journal{})),
                HasSubstr("Scribe#1."));
  });
}

class Later;
class Earlier : public troupe::Actor<Earlier> {
 public:
  void on(Ref<Later> later) { (later_ = later).send(Note{"hello"}); }

 private:
  Ref<Later> later_;
};

class Later : public troupe::Actor<Later> {
 public:
  void on(Note) { stop(); }
};

TEST(Refs, CanSendWhileTheActorIsIncomplete) {
  EXPECT_TRUE(troupe::run([]() -> Task<bool> {
    const auto later = troupe::spawn<Later>();
    troupe::spawn<Earlier>().send(later);
    co_await troupe::timeout_after(aids::patience, later.stopped());
    co_return true;
  }));
}

TEST(Misuse, IsAClearError) {
  const auto says = [](const char* text) {
    return testing::ThrowsMessage<troupe::Misuse>(HasSubstr(text));
  };
  EXPECT_THAT([] { troupe::spawn<Later>(); }, says("spawn() was called on a thread that is not"));
  EXPECT_THAT([] { static_cast<void>(Ref<Later>{}.ask(Note{})); }, says("not a shard"));
  EXPECT_THAT([] { const Later on_the_stack; }, says("troupe::spawn<"));
  EXPECT_THAT([] { const troupe::Runtime runtime{{.shards = 300}}; }, says("at most 256"));
  troupe::run({.shards = 2}, [&]() -> Task<> {
    EXPECT_THAT([] { troupe::spawn_on<Later>(2); }, says("no shard 2: this runtime has 2"));
    EXPECT_THAT([] { troupe::run([]() -> Task<> { co_return; }); }, says("would block a shard"));
    co_return;
  });
}

}  // namespace messages
}  // namespace
