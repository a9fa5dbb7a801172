// Timers in a loop of one's own, with no runtime and no threads.

#include <chrono>
#include <cstdio>
#include <troupe/timers.hpp>

using namespace std::chrono_literals;

int main() {
  troupe::Timers timers;
  const troupe::Timer tick = timers.every(10ms, [] { std::puts("tick"); });
  timers.after(35ms, [&] { tick.cancel(); });
  while (timers.time_until_next()) timers.wait_and_fire();
}
