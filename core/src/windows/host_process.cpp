#include "troupe/core/shard/host_process.hpp"

#include <cstdio>

namespace troupe::detail {

void call_in_forked_children(void (* /*hook*/)()) {}

// A thread's objects are destroyed too late here: after static ones, and after the other threads.
void call_when_thread_exits(void (* /*hook*/)()) {}

// Sockets are not numbered with the standard streams.
void fill_standard_streams() {}

void write_standard_error(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::fflush(stderr);
}

}  // namespace troupe::detail
