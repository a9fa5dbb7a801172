#include "troupe/core/platform.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>

#include <algorithm>
#include <string>
#include <thread>

#include "linux/cgroup.hpp"

namespace troupe {

unsigned usable_cores() {
  cpu_set_t allowed;
  const unsigned cores = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? static_cast<unsigned>(CPU_COUNT(&allowed))
                             : std::thread::hardware_concurrency();
  return std::max(1U, std::min(cores, detail::cgroup_core_quota("").value_or(cores)));
}

void name_this_thread(std::string_view name) {
  ::pthread_setname_np(::pthread_self(), std::string{name.substr(0, 15)}.c_str());
}

void prepare_shard_thread() {
  constexpr unsigned long slack_ns = 1000;  // by default, every timed wait may be 50 us late
  ::prctl(PR_SET_TIMERSLACK, slack_ns);
}

std::optional<unsigned> current_core() {
  const int core = ::sched_getcpu();
  return core >= 0 ? std::optional<unsigned>{core} : std::nullopt;
}

void leave_current_core() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(current_core().value_or(0), &others);
  if (::sched_setaffinity(0, sizeof others, &others) != 0) return;
  ::sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace troupe
