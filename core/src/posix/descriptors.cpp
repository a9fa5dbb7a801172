#include <fcntl.h>
#include <unistd.h>

#include "posix/system_calls.hpp"
#include "troupe/core/posix.hpp"

namespace troupe::detail {

Handle duplicate_descriptor(int descriptor, HandleKind kind, const char* what) {
  return own_descriptor(::fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), kind, what);
}

Handle open_standard_input() {
  // What was inherited cannot have this flag. If it has, something else took the free number.
  const int flags = ::fcntl(STDIN_FILENO, F_GETFD);
  if (flags < 0 || (flags & FD_CLOEXEC) != 0) return open_null_device();
  return duplicate_descriptor(STDIN_FILENO, HandleKind::pipe, "cannot open standard input");
}

Handle open_null_device() {
  return own_descriptor(::open("/dev/null", O_RDWR | O_CLOEXEC), HandleKind::pipe,
                        "cannot open /dev/null");
}

}  // namespace troupe::detail
