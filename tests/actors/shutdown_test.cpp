#include <array>
#include <atomic>
#include <memory>
#include <random>
#include <stdexcept>
#include <thread>

#include "latch.hpp"
#include "runtime_aids.hpp"

namespace {
namespace ending {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;
using troupe::Ref;
using troupe::Task;
using Latch = std::shared_ptr<aids::Latch>;

struct Hop {
  int left;
};
struct Save {};
struct Wait {
  troupe::Duration time;
};

class Peer : public troupe::Actor<Peer> {
 public:
  explicit Peer(aids::Journal journal) : journal_(journal), farewell_(journal, "destroyed") {
    every(1h, Save{});
  }
  void on(Ref<Peer> other) { other_ = other; }
  void on(Hop hop) {
    if (hop.left > 0) other_.send(Hop{hop.left - 1});
    if (hop.left == 0) self().send(Save{});
  }
  Task<> on(Save) {
    co_await troupe::sleep(2ms);
    offload([] { return std::string{"saved"}; });
  }
  static Task<> on(Wait wait) { co_await troupe::sleep(wait.time); }
  static void on(const Latch& gate) { gate->wait(); }
  void on(const std::string& text) { journal_.add(text); }
  Task<> on(troupe::Stopping) {
    if (other_) other_.send(std::string{"goodbye"});
    co_await troupe::blocking([](aids::Journal into) { into.add("stopping"); }, journal_);
  }

 private:
  aids::Journal journal_;
  aids::Farewell farewell_;
  Ref<Peer> other_;
};

TEST(Shutdown, DrainsThenSaysGoodbyeThenDestroys) {
  const aids::Journal journal;
  troupe::run({.shards = 3}, [&]() -> Task<> {
    const std::array peers{troupe::spawn_on<Peer>(1, journal), troupe::spawn_on<Peer>(2, journal)};
    co_await peers[1].ask(peers[0]);
    peers[0].send(peers[1]);
    peers[0].send(Hop{200});
  });
  const auto seen = journal.entries();
  ASSERT_EQ(seen.size(), 7U);
  EXPECT_EQ(seen[0], "saved");
  EXPECT_THAT(std::vector(seen.begin() + 1, seen.begin() + 5),
              UnorderedElementsAre("goodbye", "goodbye", "stopping", "stopping"));
  EXPECT_THAT(std::vector(seen.begin() + 5, seen.end()), testing::Each("destroyed"));
}

TEST(Shutdown, CancelsAHandlerThatWouldOutlastItAndRunsWhatWaitedBehind) {
  const aids::CapturedLog log;
  const aids::Journal journal;
  troupe::run({.shards = 2}, [&]() -> Task<> {
    const auto peer = troupe::spawn_on<Peer>(1, journal);
    peer.send(Wait{1h});
    peer.send(std::string{"waited"});
    co_return;
  });
  EXPECT_THAT(journal.entries(), ElementsAre("waited", "stopping", "destroyed"));
  EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("shutdown cancels")));
}

template <class App>
std::string shutdown_error_of(App app) {
  try {
    troupe::run({.shards = 2, .shutdown_timeout = 200ms}, app);
  } catch (const troupe::ShutdownTimeout& timeout) {
    return timeout.what();
  }
  return "no exception";
}

// Lets a thread that was left behind end before the test does.
void release_and_wait(Latch gate) {
  gate->count_down();
  while (gate.use_count() > 1) std::this_thread::yield();
}

TEST(Shutdown, GivesUpOnAStuckJobAndSaysSo) {
  auto gate = std::make_shared<aids::Latch>(1);
  const aids::Journal journal;
  EXPECT_THAT(shutdown_error_of([&]() -> Task<> {
                const auto job = troupe::blocking(
                    [](Latch stuck, aids::Journal into) {
                      into.add("began");
                      stuck->wait();
                    },
                    gate, journal);
                while (journal.entries().empty()) co_await troupe::sleep(1ms);
              }),
              HasSubstr("1 unfinished pool job(s) on shard 0"));
  release_and_wait(std::move(gate));
}

TEST(Shutdown, GivesUpOnAStuckHandlerAndNamesIt) {
  auto gate = std::make_shared<aids::Latch>(1);
  const aids::Journal journal;
  EXPECT_THAT(shutdown_error_of([&]() -> Task<> {
                const auto peer = troupe::spawn_on<Peer>(1, journal);
                co_await peer.started();
                peer.send(gate);
              }),
              testing::ContainsRegex("Peer handling .*Latch.* on shard 1"));
  release_and_wait(std::move(gate));
  while (journal.entries().empty()) std::this_thread::yield();
}

TEST(Shutdown, IsSafeForThreadsThatKeepSending) {
  const aids::CapturedLog log;
  const aids::Journal journal;
  std::atomic<bool> is_over = false;
  std::thread sender;
  troupe::run({.shards = 2}, [&]() -> Task<> {
    sender = std::thread{[&, peer = troupe::spawn_on<Peer>(1, journal)] {
      while (!is_over) peer.send(std::string{"a message long enough to allocate"});
    }};
    while (journal.entries().empty()) co_await troupe::yield();
  });
  const auto at_return = journal.entries();
  troupe::run({.shards = 2}, []() -> Task<> { co_await troupe::sleep(1ms); });
  is_over = true;
  sender.join();
  EXPECT_EQ(at_return.back(), "destroyed");
  EXPECT_EQ(journal.entries().size(), at_return.size());
}

TEST(Runtime, KeepsActorsBetweenAppsAndRefusesThemOnceShutDown) {
  const aids::Journal journal;
  troupe::Runtime runtime{{.shards = 2}};
  const auto peer =
      runtime.block_on([&]() -> Task<Ref<Peer>> { co_return troupe::spawn<Peer>(journal); });
  const auto failing = [&]() -> Task<> {
    co_await peer.ask(std::string{"still here"});
    throw std::range_error{"app"};
  };
  EXPECT_THROW(runtime.block_on(failing), std::range_error);
  runtime.shutdown();
  EXPECT_THAT(journal.entries(), ElementsAre("still here", "stopping", "destroyed"));
  EXPECT_THROW(runtime.block_on(failing), troupe::Misuse);
}

TEST(Runtime, EndsAnAppThatIsStillWaitingAtShutdown) {
  troupe::Runtime runtime{{.shards = 1}};
  aids::Latch began{1};
  std::thread host{[&] {
    const auto app = [&]() -> Task<> {
      began.count_down();
      co_await troupe::sleep(1h);
    };
    EXPECT_THROW(runtime.block_on(app), troupe::Error);
  }};
  began.wait();
  runtime.shutdown();
  host.join();
}

class Dawdler : public troupe::Actor<Dawdler> {
 public:
  static void dawdle(std::minstd_rand& random) {
    const auto end =
        troupe::now() + std::chrono::microseconds{random() % 16 == 0 ? random() % 120 : 0};
    while (troupe::now() < end) {
    }
  }
  int on(int value) {
    dawdle(random_);
    return value;
  }

 private:
  std::minstd_rand random_{2};
};

// The pauses straddle the time for which a shard spins. No timer is armed, so a lost wake-up hangs.
TEST(Shards, LoseNoWakeUp) {
  for (const unsigned shards : {2U, 8U}) {
    troupe::run({.shards = shards}, []() -> Task<> {
      const auto other = troupe::spawn_on<Dawdler>(1);
      std::minstd_rand random{1};
      for (int trip = 0; trip < 3000; ++trip) {
        Dawdler::dawdle(random);
        EXPECT_EQ(co_await other.ask(trip, troupe::forever), trip);
      }
    });
  }
}

}  // namespace ending
}  // namespace
