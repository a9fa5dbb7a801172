#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include "timer_plan.hpp"

namespace bench::timers {
namespace {

// Naming the executor's type spares each operation a type-erased copy.
using Timer =
    asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, asio::io_context::executor_type>;

// Without locks, as only one thread uses it.
struct Loop {
  explicit Loop(Count count) {
    timers.reserve(count);
    while (std::ssize(timers) < count) timers.emplace_back(context);
  }

  // Like the other contenders, it reads the clock once a turn.
  void start(Timer& timer, Clock::duration delay) {
    timer.expires_at(now + delay);
    timer.async_wait([this](asio::error_code error) { ++(error ? cancelled : fired); });
  }

  void run_dry() {
    context.run();
    context.restart();
  }

  asio::io_context context{ASIO_CONCURRENCY_HINT_UNSAFE};
  std::vector<Timer> timers;
  Clock::time_point now = Clock::now();
  Count fired = 0;
  Count cancelled = 0;
};

// Each `step` cancels one wait.
void time_among_pending(Arguments args, Loop& loop, auto step) {
  Random random(1);
  for (Timer& timer : loop.timers) loop.start(timer, distant_delay(random));
  const Stopwatch stopwatch;
  for (Count turns = args["count"] / kTimersPerTurn; turns > 0; --turns) {
    loop.now = Clock::now();
    for (Count i = 0; i < kTimersPerTurn; ++i) step(random);
    loop.context.poll();
  }
  stopwatch.report(loop.cancelled - loop.fired);
}

void run_cancel(Arguments args) {
  Loop loop(args["pending"]);
  Timer timer(loop.context);
  time_among_pending(args, loop, [&](Random& random) {
    loop.start(timer, distant_delay(random));
    timer.cancel();
  });
}

void run_reset(Arguments args) {
  Loop loop(args["pending"]);
  time_among_pending(args, loop, [&](Random& random) {
    loop.start(loop.timers[random.below(std::ssize(loop.timers))], distant_delay(random));
  });
}

void run_fire(Arguments args) {
  FiringPlan plan(args["pending"]);
  Loop loop(args["pending"]);
  Clock::duration taken{};
  while (loop.fired < args["count"]) {
    loop.now = Clock::now();
    for (Timer& timer : loop.timers) loop.start(timer, plan.next_delay());
    plan.stall_until_all_are_due();
    const Stopwatch stopwatch;
    loop.run_dry();
    taken += stopwatch.elapsed();
  }
  report(taken, loop.fired);
}

void run_lateness(Arguments args) {
  const std::chrono::microseconds delay(args["microseconds"]);
  Loop loop(1);
  std::vector<Clock::duration> lateness;
  while (loop.fired < args["count"]) {
    loop.now = Clock::now();
    loop.start(loop.timers.front(), delay);
    loop.run_dry();
    lateness.push_back(Clock::now() - loop.now - delay);
  }
  report_value(percentile_us(lateness, 0.5), loop.fired);
}

const Workload cancel{"timer_cancel", run_cancel};
const Workload reset{"timer_reset", run_reset};
const Workload fire{"timer_fire", run_fire};
const Workload lateness{"timer_lateness", run_lateness};

}  // namespace
}  // namespace bench::timers
