#include <sys/resource.h>

#include <ctime>

#include "runtime_aids.hpp"
#include "troupe/net.hpp"

namespace {
namespace idle {

using namespace std::chrono_literals;

class Ignorer : public troupe::Actor<Ignorer> {
 public:
  explicit Ignorer(troupe::net::Connection /*peer*/ = {}) { every(1h, 0); }
  static void on(int) {}
};

rusage usage() {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  return used;
}

TEST(IdleRuntime, NeitherWakesNorSpins) {
  troupe::run({.shards = 2}, []() -> troupe::Task<> {
    const auto server = co_await troupe::net::serve<Ignorer>("127.0.0.1:0");
    const auto ignorer = troupe::spawn_on<Ignorer>(1);
    for (int count = 0; count < 1000; ++count) co_await ignorer.ask(count, aids::patience);
    co_await troupe::blocking([] {});
    co_await troupe::sleep(600ms);

    const rusage before = usage();
    const std::clock_t cpu_before = std::clock();
    co_await troupe::sleep(600ms);
    EXPECT_LT(std::clock() - cpu_before, CLOCKS_PER_SEC / 100);
    // This sleep, and the stall watchdog's look after the wake-up before it.
    EXPECT_LE(usage().ru_nvcsw - before.ru_nvcsw, 6);
  });
}

}  // namespace idle
}  // namespace
