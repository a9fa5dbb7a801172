#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <thread>

#include "runtime_aids.hpp"

namespace {
namespace overloading {

using namespace std::chrono_literals;
using testing::HasSubstr;
using troupe::Ref;
using troupe::Task;

constexpr int total = 60'000;
constexpr int most_in_flight = total / 3;

struct Gauge {
  std::atomic<int> sent = 0;
  std::atomic<int> handled = 0;
  std::atomic<int> peak = 0;

  int next() {
    peak = std::max(peak.load(), sent - handled);
    return sent++;
  }
};

// Large, so that a few thousand of them congest a lane.
struct Item {
  int number;
  std::array<char, 200> padding{};
};

enum class Slowness : std::uint8_t { suspends, computes };

// It stands still now and then, until its producer has had time to run far ahead.
class Consumer : public troupe::Actor<Consumer> {
 public:
  Consumer(Gauge* gauge, Slowness slowness) : gauge_(gauge), slowness_(slowness) {}
  Task<> on(Item item) {
    EXPECT_EQ(item.number, gauge_->handled++);
    if (item.number == total - 1) stop();
    if (item.number % (total / 2) != 0) co_return;
    for (int seen = -1; std::exchange(seen, gauge_->sent) != gauge_->sent;) {
      if (slowness_ == Slowness::computes) std::this_thread::sleep_for(10ms);
      if (slowness_ == Slowness::suspends) co_await troupe::sleep(10ms);
    }
  }

 private:
  Gauge* gauge_;
  Slowness slowness_;
};

class Forwarder : public troupe::Actor<Forwarder> {
 public:
  explicit Forwarder(Ref<Consumer> next) : next_(next) {}
  void on(Item item) { next_.send(item); }

 private:
  Ref<Consumer> next_;
};

enum class Drive : std::uint8_t { pushes, self_sends, zero_timers };
struct More {};

template <class To>
class Source : public troupe::Actor<Source<To>> {
 public:
  Source(Ref<To> to, Gauge* gauge, Drive drive) : to_(to), gauge_(gauge), drive_(drive) {
    this->self().send(More{});
  }
  Task<> on(More) {
    while (drive_ == Drive::pushes && gauge_->sent < total) co_await to_.push(Item{gauge_->next()});
    if (gauge_->sent == total) co_return;
    for (int count = 0; count < 100; ++count) to_.send(Item{gauge_->next()});
    if (drive_ == Drive::self_sends) this->self().send(More{});
    if (drive_ == Drive::zero_timers) this->after(0s, More{});
  }

 private:
  Ref<To> to_;
  Gauge* gauge_;
  Drive drive_;
};

class Overload : public testing::TestWithParam<std::tuple<Drive, Slowness>> {
 protected:
  template <class Connect>
  void expect_flat(unsigned consumer_shard, Connect connect) {
    Gauge gauge;
    troupe::run({.shards = 3}, [&]() -> Task<> {
      const auto consumer =
          troupe::spawn_on<Consumer>(consumer_shard, &gauge, std::get<Slowness>(GetParam()));
      connect(consumer, &gauge, std::get<Drive>(GetParam()));
      co_await troupe::timeout_after(aids::patience, consumer.stopped());
    });
    EXPECT_EQ(gauge.handled, total);
    EXPECT_LT(gauge.peak, most_in_flight);
  }
};

INSTANTIATE_TEST_SUITE_P(EachSource, Overload,
                         testing::Combine(testing::Values(Drive::pushes, Drive::self_sends,
                                                          Drive::zero_timers),
                                          testing::Values(Slowness::suspends, Slowness::computes)));

TEST_P(Overload, SlowsASourceOnTheSameShard) {
  expect_flat(0, [](auto... args) { troupe::spawn<Source<Consumer>>(args...); });
}

TEST_P(Overload, SlowsASourceThroughAChainOfShards) {
  expect_flat(2, [](Ref<Consumer> consumer, auto... args) {
    troupe::spawn<Source<Forwarder>>(troupe::spawn_on<Forwarder>(1, consumer), args...);
  });
}

class Stuck : public troupe::Actor<Stuck> {
 public:
  static Task<> on(More) { co_await troupe::sleep(1h); }
};

TEST(Push, GivesUpAtItsDeadlineAndIsReleasedWhenTheReceiverEnds) {
  const aids::CapturedLog log;
  troupe::run({.shards = 2}, []() -> Task<> {
    const auto stuck = troupe::spawn<Stuck>();
    const auto flood = [&]() -> Task<> {
      while (true) co_await stuck.push(More{}, 1ms);
    };
    EXPECT_THAT(co_await aids::error_from<troupe::Timeout>(flood()),
                HasSubstr("Stuck to catch up"));
    troupe::start([&]() -> Task<> {
      co_await troupe::sleep(1ms);
      stuck.kill();
    });
    co_await stuck.push(More{}, aids::patience);
  });
}

TEST(Mailbox, FailsItsActorAtTheLimit) {
  const aids::CapturedLog log;
  troupe::run({.shards = 2, .mailbox_limit = 3000}, []() -> Task<> {
    const auto stuck = troupe::spawn_on<Stuck>(1);
    for (int count = 0; count < 3002; ++count) stuck.send(More{});
    co_await troupe::timeout_after(aids::patience, stuck.stopped());
  });
  EXPECT_THAT(log.lines(), testing::Contains(HasSubstr("more than 3000 messages wait for")));
}

class Rival : public troupe::Actor<Rival> {
 public:
  void on(Ref<Rival> other) {
    other_ = other;
    self().send(More{});
  }
  void on(More) {
    for (int count = 0; count < 5000; ++count) other_.send(Item{sent_++});
    if (sent_ < total) self().send(More{});
    stop_if_done();
  }
  void on(Item item) {
    EXPECT_EQ(item.number, received_++);
    stop_if_done();
  }

 private:
  void stop_if_done() {
    if (sent_ == total && received_ == total) stop();
  }

  Ref<Rival> other_;
  int sent_ = 0;
  int received_ = 0;
};

TEST(Shards, ThatFloodEachOtherDoNotDeadlock) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const std::array rivals{troupe::spawn_on<Rival>(0), troupe::spawn_on<Rival>(1)};
    rivals[0].send(rivals[1]);
    rivals[1].send(rivals[0]);
    for (const auto rival : rivals) {
      EXPECT_NO_THROW(co_await troupe::timeout_after(aids::patience, rival.stopped()));
    }
  });
}

struct Sink : troupe::Actor<Sink> {
  explicit Sink(Gauge* shared) : gauge(shared) {}
  void on(int) const { ++gauge->handled; }
  Gauge* gauge;
};

TEST(Push, HoldsFewMessagesThatTakeLongToMake) {
  Gauge gauge;
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const auto sink = troupe::spawn<Sink>(&gauge);
    for (int count = 0; count < 50; ++count) {
      troupe::real_clock().sleep_until(troupe::now() + 200us);  // as filling a few megabytes would
      co_await sink.push(gauge.next());
    }
  });
  EXPECT_EQ(gauge.handled, 50);
  EXPECT_EQ(gauge.peak, 0);
}

}  // namespace overloading
}  // namespace
