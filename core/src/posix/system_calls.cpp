#include "posix/system_calls.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>

#include "posix/sigpipe.hpp"
#include "troupe/core/platform.hpp"

namespace troupe {

std::size_t descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

void raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t current = limit.rlim_cur;
  // macOS reports no hard limit, yet refuses more than a number of its own.
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_max, 1U << 30);
  while (limit.rlim_cur > current && ::setrlimit(RLIMIT_NOFILE, &limit) != 0) limit.rlim_cur /= 2;
}

std::error_code socket_error_code(std::errc meaning) { return make_error_code(meaning); }

namespace detail {

Handle own_descriptor(int descriptor, HandleKind kind, const char* call) {
  descriptor = above_standard_streams(descriptor);
  if (descriptor < 0) throw std::system_error(last_error(), call);
  return {descriptor, kind, close_descriptor};
}

void close_descriptor(NativeHandle descriptor) noexcept { ::close(static_cast<int>(descriptor)); }

void set_nonblocking(int descriptor) {
  ::fcntl(descriptor, F_SETFL, ::fcntl(descriptor, F_GETFL) | O_NONBLOCK);
}

timespec to_timespec(std::chrono::nanoseconds duration) {
  // Some systems refuse very long waits, and a wait may end early.
  duration = std::clamp<std::chrono::nanoseconds>(duration, {}, std::chrono::days{20});
  const auto seconds = std::chrono::floor<std::chrono::seconds>(duration);
  return {.tv_sec = seconds.count(), .tv_nsec = (duration - seconds).count()};
}

ssize_t write_without_sigpipe(int descriptor, std::span<const iovec> pieces) {
  const NoSigpipe guard{descriptor};
  return ::writev(descriptor, pieces.data(), static_cast<int>(pieces.size()));
}

}  // namespace detail
}  // namespace troupe
