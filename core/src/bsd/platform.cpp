#include "troupe/core/platform.hpp"

#include <pthread.h>

#include <algorithm>
#include <string>
#include <thread>

namespace troupe {

unsigned usable_cores() { return std::max(1U, std::thread::hardware_concurrency()); }

void name_this_thread(std::string_view name) {
  const std::string shortened{name.substr(0, 15)};
#ifdef __APPLE__
  ::pthread_setname_np(shortened.c_str());
#else
  ::pthread_setname_np(::pthread_self(), shortened.c_str());
#endif
}

// These systems have no timer slack to set for a thread.
void prepare_shard_thread() {}

std::optional<unsigned> current_core() { return std::nullopt; }

void leave_current_core() {}

}  // namespace troupe
