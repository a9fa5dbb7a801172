#include "troupe/core/shard/host_process.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>

#include "posix/sigpipe.hpp"
#include "posix/system_calls.hpp"

namespace troupe::detail {

void call_in_forked_children(void (*hook)()) { ::pthread_atfork(nullptr, nullptr, hook); }

// `exit` begins by destroying the calling thread's own objects.
void call_when_thread_exits(void (*hook)()) {
  struct AtExit {
    ~AtExit() { call(); }
    void (*call)();
  };
  thread_local const AtExit at_exit{hook};
}

void fill_standard_streams() {
  for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
    if (::fcntl(number, F_GETFD) >= 0) continue;
    // It gets the lowest free number, unless another thread has just taken that.
    const int opened = ::open("/dev/null", O_RDWR);
    if (opened > STDERR_FILENO) ::close(opened);
  }
}

int above_standard_streams(int descriptor) {
  if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
  const int moved = ::fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int error = errno;
  ::close(descriptor);
  fill_standard_streams();
  errno = error;
  return moved;
}

void write_standard_error(std::string_view text) {
  const NoSigpipe guard{STDERR_FILENO};
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::fflush(stderr);
}

}  // namespace troupe::detail
