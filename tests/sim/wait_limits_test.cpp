#include "runtime_aids.hpp"
#include "troupe/sim.hpp"

namespace {
namespace wait_limits {

using namespace std::chrono_literals;
using namespace troupe;

struct Hang {};
struct Stuck : Actor<Stuck> {
  explicit Stuck(int /*key*/ = 0) {}
  static Task<> on(Hang) { co_await sleep(24h); }
};

template <class A>
Task<std::int64_t> seconds_until_timeout(A awaitable) {
  const Instant start = now();
  EXPECT_NE(co_await aids::error_from<Timeout>(std::move(awaitable)), "no exception");
  co_return (now() - start) / 1s;
}

template <class Target>
Task<> check_asks(Target target) {
  EXPECT_EQ(co_await seconds_until_timeout(target.ask(Hang{})), 5);
  EXPECT_EQ(co_await seconds_until_timeout(timeout_after(60s, target.ask(Hang{}))), 60);
  EXPECT_EQ(co_await seconds_until_timeout(timeout_after(60s, target.ask(Hang{}, 5s))), 5);
  EXPECT_EQ(co_await seconds_until_timeout(timeout_after(2s, target.ask(Hang{}, 9s))), 2);
  EXPECT_EQ(co_await seconds_until_timeout(timeout_at(now() + 60s, target.ask(Hang{}, 0s))), 0);
  EXPECT_EQ(
      co_await seconds_until_timeout(timeout_after(60s, timeout_after(7s, target.ask(Hang{})))), 7);
}

TEST(Timeouts, ReplaceTheDefaultLimitOfAnAskButOnlyShortenAGivenOne) {
  const aids::CapturedLog log;
  simulate([]() -> Task<> {
    const Keyed<Stuck, int> keyed;
    co_await check_asks(spawn<Stuck>());
    co_await check_asks(Recipient<Hang>{spawn<Stuck>()});
    co_await check_asks(keyed[1]);
    co_await check_asks(Recipient<Hang>{keyed[2]});
  });
}

TEST(Timeouts, ReplaceTheDefaultLimitOfAPushButOnlyShortenAGivenOne) {
  const aids::CapturedLog log;
  simulate([]() -> Task<> {
    const auto stuck = spawn<Stuck>();
    for (int count = 0; count < 2000; ++count) stuck.send(Hang{});
    co_await sleep(1s);
    EXPECT_EQ(co_await seconds_until_timeout(timeout_after(90s, stuck.push(Hang{}))), 90);
    EXPECT_EQ(co_await seconds_until_timeout(timeout_after(90s, stuck.push(Hang{}, 3s))), 3);
    stuck.kill();
  });
}

}  // namespace wait_limits
}  // namespace
