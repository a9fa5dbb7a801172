// How long a cache line takes to go to the other core and back. On a virtual machine that changes
// eightfold from one moment to the next, as the host moves the cores.
#include <sched.h>

#include <atomic>
#include <thread>

#include "workload.hpp"

namespace bench::cache_line {
namespace {

void pin_to(const cpu_set_t& allowed, int nth) {
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed) || nth-- > 0) continue;
    cpu_set_t one{};
    CPU_SET(cpu, &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) return;
  }
  fail("the probe needs two cores");
}

void run(Arguments) {
  static constexpr Count kSamples = 21;
  static constexpr Count kTripsPerSample = 500;
  alignas(128) static std::atomic<Count> ball = 0;
  const auto hit = [](Count expected) {
    while (ball.load(std::memory_order_acquire) != expected) {
    }
    ball.store(expected + 1, std::memory_order_release);
  };

  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  const std::jthread partner([&] {
    pin_to(allowed, 1);
    for (Count trip = 0; trip < kSamples * kTripsPerSample; ++trip) hit(2 * trip + 1);
  });
  pin_to(allowed, 0);
  std::vector<Clock::duration> samples;
  for (Count trip = 0; trip < kSamples * kTripsPerSample;) {
    const Stopwatch stopwatch;
    for (Count i = 0; i < kTripsPerSample; ++i) hit(2 * trip++);
    samples.push_back(stopwatch.elapsed());
  }
  say("value", percentile_us(samples, 0.5) * 1000 / kTripsPerSample);
}

const Workload workload{"cache_line", run};

}  // namespace
}  // namespace bench::cache_line
