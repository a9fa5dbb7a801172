// Supervision, keys and topics, in many orders and in exact time.

#include <numeric>

#include "runtime_aids.hpp"
#include "troupe/sim/gtest.hpp"

namespace {
namespace interleavings {

using namespace std::chrono_literals;
using testing::ElementsAre;
using troupe::Ref;
using troupe::Task;
using Numbers = std::shared_ptr<std::vector<int>>;

struct Crash {};
struct Step {
  int number;
};

// Notes each number, and ends after some of them in one way or another.
class Walker : public troupe::Actor<Walker> {
 public:
  explicit Walker(Numbers seen) : seen_(std::move(seen)) {}
  Walker(int /*key*/, Numbers seen) : seen_(std::move(seen)), may_stop_(true) {}

  Task<> on(Step step) {
    seen_->push_back(step.number);
    if (step.number % 3 == 0) co_await troupe::sleep(1ms);
    if (step.number % 7 == 3) throw std::runtime_error("stumbled");
    if (step.number % 5 == 4 && may_stop_) stop();
  }
  static void on(Crash) { throw std::runtime_error("crashed"); }

 private:
  Numbers seen_;
  bool may_stop_ = false;
};

Numbers no_numbers() { return std::make_shared<std::vector<int>>(); }

std::vector<int> numbers_below(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST(Interleavings, AKeyLosesNothingThroughStopsFailuresAndRetirement) {
  const aids::CapturedLog log;
  troupe::sim::for_each_seed(30, {.shards = 3, .rethrows_unwatched_failures = false},
                             [](const troupe::sim::Options& options) {
                               const Numbers seen = no_numbers();
                               troupe::simulate(options, [&]() -> Task<> {
                                 const troupe::Keyed<Walker, int> walkers{{.retire_after = 2ms},
                                                                          seen};
                                 for (int number = 0; number < 40; ++number) {
                                   walkers[static_cast<int>(options.seed)].send(Step{number});
                                   if (number % 6 == 0) co_await troupe::sleep(number * 200us);
                                 }
                               });
                               EXPECT_EQ(*seen, numbers_below(40));
                             });
}

TEST(Interleavings, SiblingsThatFailTogetherLoseNothing) {
  const aids::CapturedLog log;
  troupe::sim::for_each_seed(20, {.shards = 3}, []() -> Task<> {
    for (const auto strategy : {troupe::Strategy::one_for_all, troupe::Strategy::rest_for_one}) {
      troupe::Supervisor supervisor{strategy, {.max_restarts = 100, .backoff = 0s}};
      const std::vector seen{no_numbers(), no_numbers(), no_numbers()};
      for (const Numbers& each : seen) {
        const auto child = supervisor.spawn_on<Walker>(troupe::any_shard, each);
        for (int number = 0; number < 20; ++number) child.send(Step{number});
      }
      co_await troupe::sleep(1min);
      for (const Numbers& each : seen) EXPECT_EQ(*each, numbers_below(20));
      EXPECT_EQ(supervisor.size(), 3U);
    }
  });
}

TEST(Interleavings, BackoffDoublesUpToItsLimitAndStartsOverAfterACalm) {
  const aids::CapturedLog log;
  troupe::simulate({}, []() -> Task<> {
    const auto walker = troupe::supervise_on<Walker>(
        1, {.max_restarts = 9, .within = 1h, .backoff = 1s, .max_backoff = 5s}, no_numbers());
    std::vector<std::chrono::seconds> pauses;
    for (const auto calm : {0h, 0h, 0h, 0h, 0h, 2h}) {
      co_await troupe::sleep(calm);
      const troupe::Instant start = troupe::now();
      walker.send(Crash{});
      co_await walker.ask(Step{1}, 1min);
      pauses.push_back(floor<std::chrono::seconds>(troupe::now() - start));
    }
    EXPECT_THAT(pauses, ElementsAre(1s, 2s, 4s, 5s, 5s, 1s));
  });
}

TEST(Interleavings, EachUseOfAKeyPutsItsRetirementOff) {
  troupe::simulate({}, []() -> Task<> {
    const troupe::Keyed<Walker, int> walkers{{.retire_after = 10min}, no_numbers()};
    const troupe::Instant start = troupe::now();
    const Ref<Walker> walker = co_await walkers[1].resolve();
    co_await troupe::sleep(9min);
    walkers[1].send(Step{1});
    co_await walker.stopped();
    EXPECT_EQ(floor<std::chrono::minutes>(troupe::now() - start), 19min);
    EXPECT_EQ(walkers.size(), 0U);
  });
}

TEST(Interleavings, AProbeCanSubscribe) {
  troupe::sim::for_each_seed(10, {.shards = 3}, []() -> Task<> {
    const troupe::Topic<Step> topic;
    troupe::Probe<Step> probe;
    co_await topic.subscribe(probe);
    topic.publish(Step{1});
    troupe::Recipient<Step>{probe}.send(Step{2});
    topic.publish(Step{3});
    for (const int number : {1, 2, 3}) EXPECT_EQ((co_await probe.next()).number, number);
  });
}

}  // namespace interleavings
}  // namespace
