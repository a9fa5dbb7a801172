// Orders that random programs have shown to be easy to break.

#include "runtime_aids.hpp"
#include "troupe/sim/gtest.hpp"

namespace {
namespace order_test {

using namespace std::chrono_literals;
using namespace troupe;

struct Nap {};
struct Load {};

struct Sluggard : Actor<Sluggard> {
  static Task<> on(Nap) { co_await sleep(1s); }
  static void on(Load) {}
};

struct Soliloquist;
struct Speak {
  Ref<Sluggard> swamped;
  Keyed<Soliloquist, int> keyed;
};

struct Soliloquist : Actor<Soliloquist> {
  Soliloquist(int /*key*/, Recipient<int> to) : audience(to) {}

  void on(const Speak& speak) {
    speak.swamped.send(Load{});
    static_cast<void>(topic.subscribe(self()));
    self().send(1);
    topic.publish(2);
    self().send(3);
    speak.keyed[0].send(4);
  }
  void on(int number) const { audience.send(number); }

  Recipient<int> audience;
  Topic<int> topic;
};

TEST(Order, HoldsForAnOverloadedActorThatReachesItselfByRefTopicAndKey) {
  sim::for_each_seed(5, {}, []() -> Task<> {
    const auto swamped = spawn<Sluggard>();
    swamped.send(Nap{});
    for (int count = 0; count < 2000; ++count) swamped.send(Load{});
    co_await sim::quiet();
    const Probe<int> probe;
    const Keyed<Soliloquist, int> keyed{Recipient<int>{probe}};
    keyed[0].send(Speak{swamped, keyed});
    for (int number = 1; number <= 4; ++number) EXPECT_EQ(co_await probe.next(), number);
  });
}

}  // namespace order_test
}  // namespace
