#include "troupe/timers.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <stdexcept>
#include <tuple>
#include <vector>

namespace {
namespace standalone {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using troupe::Timer;

class Timers : public testing::Test {
 protected:
  auto note(int mark) {
    return [this, mark] { fired.push_back(mark); };
  }
  std::size_t pass(troupe::Delay time) {
    clock.advance(time);
    return timers.fire_due();
  }

  troupe::ManualClock clock;
  troupe::Timers timers{clock};
  std::vector<int> fired;
};

TEST_F(Timers, FireInOrderOfDeadlineAndThenOfSetting) {
  timers.after(2s, note(1));
  timers.at(clock.now() + 2s, note(2));
  timers.after(1s, note(0));
  timers.after(2s, note(3));
  EXPECT_EQ(timers.time_until_next(), 1s);
  EXPECT_EQ(pass(1s - 1ns), 0U);
  EXPECT_EQ(pass(5s), 4U);
  EXPECT_THAT(fired, ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(timers.time_until_next(), std::nullopt);
}

TEST_F(Timers, TakeZeroNegativeAndMaximalDurations) {
  const Timer never = timers.after(std::chrono::hours::max(), note(0));
  timers.after(-5s, note(1));
  timers.after(0s, note(2));
  timers.at(troupe::Instant::min(), note(3));
  timers.after(std::chrono::duration<double>{0.5}, note(4));
  never.delay(troupe::forever);
  pass(0s);
  EXPECT_THAT(fired, ElementsAre(3, 1, 2));
  pass(std::chrono::years{200});
  EXPECT_THAT(fired, ElementsAre(3, 1, 2, 4));
  EXPECT_TRUE(never.is_active());
}

TEST_F(Timers, ResumeWithTheTimeThatWasLeft) {
  const Timer timer = timers.after(10s, note(1));
  pass(4s);
  timer.pause();
  timer.fire();
  pass(1h);
  EXPECT_EQ(timer.fires_in(), 6s);
  timer.resume();
  EXPECT_EQ(pass(6s - 1ns), 0U);
  EXPECT_EQ(pass(1ns), 1U);
}

TEST_F(Timers, StayPausedThroughResetAndDelayButNotCancel) {
  const Timer timer = timers.after(10s, note(1));
  pass(4s);
  timer.pause();
  timer.reset();
  timer.delay(1s);
  EXPECT_EQ(pass(1h), 0U);
  EXPECT_EQ(timer.fires_in(), 11s);
  timer.cancel();
  timer.resume();
  EXPECT_EQ(pass(1h), 0U);
  EXPECT_FALSE(timer.is_active());
}

TEST_F(Timers, CanResetAndCancelThemselves) {
  Timer once;
  Timer periodic;
  once = timers.after(1s, [&] {
    fired.push_back(1);
    if (fired.size() < 3) once.reset();
  });
  periodic = timers.every(1s, [&] {
    fired.push_back(2);
    periodic.cancel();
  });
  for (int second = 0; second < 5; ++second) pass(1s);
  EXPECT_THAT(fired, ElementsAre(1, 2, 1));
}

TEST_F(Timers, KeepTheirCadence) {
  const Timer rate = timers.every(10s, note(1));
  const Timer catch_up = timers.every(10s, note(2), {.cadence = troupe::Cadence::catch_up});
  const Timer delay = timers.every(10s, note(3), {.cadence = troupe::Cadence::fixed_delay});
  clock.advance(35s);
  while (timers.fire_due() > 0) {
  }
  EXPECT_THAT(fired, ElementsAre(1, 2, 3, 2, 2));
  EXPECT_EQ(rate.fires_in(), 5s);
  EXPECT_EQ(catch_up.fires_in(), 5s);
  EXPECT_EQ(delay.fires_in(), 10s);
}

TEST_F(Timers, FireAtOnceOrByHandWhenAsked) {
  const Timer timer = timers.every(10s, note(1), {.fire_at_once = true});
  EXPECT_EQ(pass(0s), 1U);
  pass(3s);
  timer.fire();
  EXPECT_THAT(fired, ElementsAre(1, 1));
  EXPECT_EQ(timer.fires_in(), 10s);
}

TEST_F(Timers, WithNoIntervalFireOnceInEachCall) {
  timers.every(0s, note(1));
  EXPECT_EQ(pass(0s), 1U);
  EXPECT_EQ(pass(0s), 1U);
}

TEST_F(Timers, GoOnAfterAnActionThrows) {
  timers.every(1s, [] { throw std::runtime_error{"broken"}; });
  timers.after(1s, note(1));
  EXPECT_THROW(pass(1s), std::runtime_error);
  EXPECT_EQ(timers.fire_due(), 1U);
  EXPECT_THROW(pass(1s), std::runtime_error);
}

TEST_F(Timers, InAGroupMoveTogether) {
  troupe::TimerGroup group;
  group.add(timers.after(1s, note(1)));
  group.pause();
  group.add(timers.every(2s, note(2)));
  group.delay(1s);
  pass(1h);
  EXPECT_THAT(fired, IsEmpty());
  group.resume();
  EXPECT_EQ(timers.time_until_next(), 2s);
  pass(3s);
  group.cancel();
  pass(1h);
  EXPECT_THAT(fired, ElementsAre(1, 2));
}

TEST_F(Timers, FreeTheirActionsOnceNothingCanFireThem) {
  const auto token = std::make_shared<int>();
  Timer survivor;
  {
    troupe::Timers local{clock};
    local.after(1s, [token] {}).cancel();
    local.after(0s, [token] {});
    local.fire_due();
    EXPECT_EQ(token.use_count(), 1);
    local.after(1s, [token] {});
    survivor = local.after(1s, [token] {});
  }
  survivor.reset();
  EXPECT_FALSE(survivor.is_active());
  survivor = {};
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Timers, AgreeWithASimpleModelUnderRandomUse) {
  struct Model {
    troupe::Instant due;
    int order;
    bool is_running;
  };
  constexpr int count = 300;
  std::mt19937 random{7};
  std::vector<Timer> handles;
  std::vector<Model> model;
  int order = 0;
  for (int index = 0; index < count; ++index) {
    handles.push_back(timers.after(5ms, note(index)));
    model.push_back({clock.now() + 5ms, order++, true});
  }
  for (int round = 0; round < 300; ++round) {
    for (int change = 0; change < 100; ++change) {
      const auto index = random() % count;
      const std::chrono::milliseconds length{random() % 50};
      if (random() % 3 == 0) {
        handles[index].cancel();
        model[index].is_running = false;
      } else {
        handles[index].reset(length);
        model[index] = {clock.now() + length, order++, true};
      }
    }
    fired.clear();
    pass(std::chrono::milliseconds{random() % 5});
    std::vector<int> expected;
    for (int index = 0; index < count; ++index) {
      if (model[index].due > clock.now() || !std::exchange(model[index].is_running, false))
        continue;
      expected.push_back(index);
    }
    std::ranges::sort(expected, {},
                      [&](int at) { return std::tie(model[at].due, model[at].order); });
    ASSERT_EQ(fired, expected);
  }
}

TEST(RealTime, IsWaitedForAndNeverCutShort) {
  troupe::Timers timers;
  const troupe::Deadline deadline{2ms};
  bool was_early = true;
  timers.after(2ms, [&] { was_early = !deadline.has_passed(); });
  EXPECT_EQ(timers.wait_and_fire(), 1U);
  EXPECT_FALSE(was_early);
  EXPECT_EQ(deadline.remaining(), 0s);
  EXPECT_EQ(timers.wait_and_fire(), 0U);
}

}  // namespace standalone
}  // namespace
