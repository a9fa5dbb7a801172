#include <uv.h>

#include "timer_plan.hpp"

namespace bench::timers {
namespace {

Count fired = 0;

void count_firing(uv_timer_t*) { ++fired; }

void start(uv_timer_t& timer, std::chrono::milliseconds delay) {
  // The repeat is what uv_timer_again resets to.
  uv_timer_start(&timer, count_firing, delay.count(), delay.count());
}

std::vector<uv_timer_t> make_timers(Count count) {
  std::vector<uv_timer_t> timers(count);
  for (uv_timer_t& timer : timers) uv_timer_init(uv_default_loop(), &timer);
  return timers;
}

// `step` gives 1 if it left its timer as it should.
void time_among_pending(Arguments args, auto step) {
  Random random(1);
  std::vector<uv_timer_t> pending = make_timers(args["pending"]);
  for (uv_timer_t& timer : pending) start(timer, distant_delay(random));

  Count right = 0;
  const Stopwatch stopwatch;
  for (Count turns = args["count"] / kTimersPerTurn; turns > 0; --turns) {
    for (Count i = 0; i < kTimersPerTurn; ++i) right += step(pending, random);
    uv_run(uv_default_loop(), UV_RUN_NOWAIT);
  }
  stopwatch.report(right - fired);
}

void run_cancel(Arguments args) {
  std::vector<uv_timer_t> spare = make_timers(1);
  time_among_pending(args, [&timer = spare.front()](auto&, Random& random) {
    start(timer, distant_delay(random));
    return uv_timer_stop(&timer) == 0;
  });
}

void run_reset(Arguments args) {
  time_among_pending(args, [](auto& pending, Random& random) {
    return uv_timer_again(&pending[random.below(std::ssize(pending))]) == 0;
  });
}

void run_fire(Arguments args) {
  FiringPlan plan(args["pending"]);
  std::vector<uv_timer_t> timers = make_timers(args["pending"]);
  Clock::duration taken{};
  while (fired < args["count"]) {
    uv_update_time(uv_default_loop());
    for (auto& timer : timers) uv_timer_start(&timer, count_firing, plan.next_delay().count(), 0);
    plan.stall_until_all_are_due();
    const Stopwatch stopwatch;
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    taken += stopwatch.elapsed();
  }
  report(taken, fired);
}

void run_lateness(Arguments args) {
  const std::chrono::microseconds delay(args["microseconds"]);
  // libuv counts in milliseconds, and rounding down would fire early.
  const auto rounded = std::chrono::ceil<std::chrono::milliseconds>(delay);
  std::vector<uv_timer_t> timer = make_timers(1);
  std::vector<Clock::duration> lateness;
  while (fired < args["count"]) {
    const Stopwatch stopwatch;
    uv_update_time(uv_default_loop());
    uv_timer_start(timer.data(), count_firing, rounded.count(), 0);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    lateness.push_back(stopwatch.elapsed() - delay);
  }
  report_value(percentile_us(lateness, 0.5), fired);
}

const Workload cancel{"timer_cancel", run_cancel};
const Workload reset{"timer_reset", run_reset};
const Workload fire{"timer_fire", run_fire};
const Workload lateness{"timer_lateness", run_lateness};

}  // namespace
}  // namespace bench::timers
