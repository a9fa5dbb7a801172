#include "troupe/timers/clock.hpp"

#include <thread>

namespace troupe {
namespace {

class RealClock final : public Clock {
 public:
  Instant now() override { return std::chrono::steady_clock::now(); }
  void sleep_until(Instant instant) override {
    // MinGW rounds a sleep down to whole milliseconds.
    while (now() < instant) std::this_thread::sleep_until(instant);
  }
};

}  // namespace

Clock& real_clock() {
  // Never destroyed: a runtime that is itself static may read it while the program exits.
  static Clock& clock = *new RealClock;
  return clock;
}

}  // namespace troupe
