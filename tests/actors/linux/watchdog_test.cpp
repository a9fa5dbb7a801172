#include <filesystem>
#include <fstream>
#include <thread>

#include "runtime_aids.hpp"

namespace {
namespace watchdog_test {

using namespace std::chrono_literals;

// The line that counts how often the thread of that name has slept, or "" if there is none.
std::string sleeps_of_thread(const std::string& name) {
  for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
    std::ifstream status{task.path() / "status"};
    std::string line;
    if (!std::getline(status, line) || line != "Name:\t" + name) continue;
    while (std::getline(status, line)) {
      if (line.starts_with("voluntary_ctxt_switches")) return line;
    }
  }
  return "";
}

TEST(Watchdog, ParksWhileAllShardsSleep) {
  const aids::CapturedLog log;
  const troupe::Runtime runtime{{.shards = 2, .stall_limit = 1ms}};
  EXPECT_NE(sleeps_of_thread("troupe-shard-1"), "");
  const troupe::Deadline deadline{aids::patience};
  bool is_parked = false;
  while (!is_parked && !deadline.has_passed()) {
    const std::string before = sleeps_of_thread("troupe-watchdog");
    std::this_thread::sleep_for(50ms);  // 200 of its looks
    is_parked = !before.empty() && sleeps_of_thread("troupe-watchdog") == before;
  }
  EXPECT_TRUE(is_parked);
}

}  // namespace watchdog_test
}  // namespace
