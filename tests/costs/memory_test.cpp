#include <array>

#include "allocation_counter.hpp"
#include "runtime_aids.hpp"

namespace {
namespace memory {

using namespace std::chrono_literals;
using troupe::Ref;
using troupe::Task;

struct Ping {};
struct Pause {};
struct Churn {};

class Worker : public troupe::Actor<Worker> {
 public:
  static int on(Ping) { return 1; }
  static Task<> on(Pause) { co_await troupe::yield(); }
  Task<> on(Churn) {
    // The sleep puts the timers into the heap, so cancelling leaves dead entries there.
    for (auto& timer : timers_) timer = after(1h, Ping{});
    co_await troupe::sleep(0s);
    for (const auto& timer : timers_) timer.cancel();
  }

 private:
  std::array<troupe::Timer, 100> timers_;
};

Task<> bit_of_everything(Ref<Worker> worker) {
  for (int count = 0; count < 100; ++count) worker.send(Ping{});
  co_await worker.ask(Pause{}, aids::patience);
  co_await worker.ask(Churn{}, aids::patience);
  co_await troupe::timeout_after(1h, worker.push(Ping{}));
  co_await troupe::blocking([] {});
}

struct NeverStarts : troupe::Actor<NeverStarts> {
  static Task<> on(troupe::Started) { co_await troupe::sleep(1h); }
};

TEST(Memory, IsNotKeptForCancelledWaitsForAStartOrAnEnd) {
  for (const unsigned shard : {0U, 1U}) {
    troupe::run({.shards = 2}, [&]() -> Task<> {
      const auto worker = troupe::spawn_on<Worker>(shard);
      const auto late = troupe::spawn_on<NeverStarts>(shard);
      const auto give_up_often = [&]() -> Task<> {
        for (int round = 0; round < 10'000; ++round) {
          co_await troupe::when_any(worker.ask(Ping{}, aids::patience), worker.stopped(),
                                    late.started());
        }
      };
      co_await give_up_often();
      const auto before = costs::live_bytes();
      co_await give_up_often();
      EXPECT_LT(costs::live_bytes() - before, 10'000 * 16)
          << "16 bytes a round is less than any wait takes";
    });
  }
}

struct Mayfly : troupe::Actor<Mayfly> {
  explicit Mayfly(int /*key*/) {}
  Task<int> on(int number) {
    co_await troupe::yield();
    stop();
    co_return number;
  }
};

TEST(Allocations, GrowWithTheBacklogOfAKeyWhoseActorEndsAfterEachMessage) {
  constexpr int backlog = 20'000;
  troupe::run({.shards = 1}, []() -> Task<> {
    const troupe::Keyed<Mayfly, int> mayflies;
    const auto before = costs::allocations();
    std::vector<troupe::Future<int>> answers;
    for (int number = 0; number < backlog; ++number)
      answers.push_back(mayflies[0].ask(number, aids::patience));
    for (int number = 0; number < backlog; ++number) EXPECT_EQ(co_await answers[number], number);
    EXPECT_LT(costs::allocations() - before, 20 * backlog);
  });
}

TEST(Allocations, ThereAreNoneInSteadyState) {
  for (const unsigned shard : {0U, 1U}) {
    troupe::run({.shards = 2, .pool_threads = 1}, [&]() -> Task<> {
      const auto worker = troupe::spawn_on<Worker>(shard);
      for (int round = 0; round < 200; ++round) co_await bit_of_everything(worker);
      const auto before = costs::allocations();
      for (int round = 0; round < 1000; ++round) co_await bit_of_everything(worker);
      // Some 200,000 messages and timers. Scheduling may still deepen a queue now and then.
      EXPECT_LE(costs::allocations() - before, 100);
    });
  }
}

TEST(Memory, StaysFlatThroughAMillionCancelledTimers) {
  troupe::run({.shards = 1}, []() -> Task<> {
    const auto worker = troupe::spawn<Worker>();
    co_await worker.ask(Churn{});
    const auto before = costs::live_bytes();
    for (int round = 0; round < 10'000; ++round) co_await worker.ask(Churn{}, aids::patience);
    EXPECT_LT(costs::live_bytes() - before, 32 * 1024);
  });
}

struct Idler : troupe::Actor<Idler> {
  static void on(Ping) {}
};

TEST(Memory, ForAnIdleActorIsUnder100Bytes) {
  troupe::run({.shards = 1}, []() -> Task<> {
    const auto before = costs::live_bytes();
    for (int count = 0; count < 200'000; ++count) troupe::spawn<Idler>().send(Ping{});
    co_await troupe::yield();
    EXPECT_LT((costs::live_bytes() - before) / 200'000, 100);
  });
}

TEST(Memory, GoesBackAfterABurst) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const auto worker = troupe::spawn_on<Worker>(1);
    co_await worker.ask(Ping{});
    const auto before = costs::live_bytes();
    worker.send(Pause{});
    for (int count = 0; count < 500'000; ++count) worker.send(Ping{});
    co_await worker.ask(Ping{}, aids::patience);
    EXPECT_LT(costs::live_bytes() - before, 3 << 20);
  });
}

TEST(Memory, ForLanesDoesNotGrowWithShardsSquared) {
  const auto bytes_per_shard = [](unsigned shards) {
    const auto before = costs::live_bytes();
    const auto app = [&]() -> Task<std::int64_t> { co_return costs::live_bytes() - before; };
    return troupe::run({.shards = shards, .driver = troupe::DriverKind::poll}, app) / shards;
  };
  EXPECT_LT(bytes_per_shard(64), bytes_per_shard(2) + (16 << 10));
}

}  // namespace memory
}  // namespace
