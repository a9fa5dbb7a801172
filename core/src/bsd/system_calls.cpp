#include "posix/system_calls.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <ctime>

namespace troupe::detail {
namespace {

#ifdef __APPLE__
constexpr int keep_alive_delay_option = TCP_KEEPALIVE;
#else
constexpr int keep_alive_delay_option = TCP_KEEPIDLE;
#endif

// macOS cannot set these flags as it opens a descriptor.
int with_socket_flags(int socket) {
  if (socket >= 0) {
    ::fcntl(socket, F_SETFD, FD_CLOEXEC);
    set_nonblocking(socket);
  }
  return above_standard_streams(socket);
}

template <class Transfer>
int one_by_one(std::span<DatagramHeader> batch, Transfer transfer) {
  int done = 0;
  for (DatagramHeader& datagram : batch) {
    const ssize_t length = transfer(datagram.header);
    if (length < 0) return done > 0 ? done : -1;
    datagram.length = static_cast<unsigned>(length);
    ++done;
  }
  return done;
}

}  // namespace

int open_socket(int family, int type) { return with_socket_flags(::socket(family, type, 0)); }

int accept_socket(int listener) { return with_socket_flags(::accept(listener, nullptr, nullptr)); }

int open_pipe_ends(std::array<int, 2>& ends) {
  if (::pipe(ends.data()) != 0) return -1;
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  return 0;
}

int set_keep_alive_delay(int socket, int seconds) {
  return ::setsockopt(socket, IPPROTO_TCP, keep_alive_delay_option, &seconds, sizeof seconds);
}

std::size_t count_unacknowledged([[maybe_unused]] int socket) {
  int count = 0;
#if defined(SO_NWRITE)
  socklen_t length = sizeof count;
  ::getsockopt(socket, SOL_SOCKET, SO_NWRITE, &count, &length);
#elif defined(FIONWRITE)
  ::ioctl(socket, FIONWRITE, &count);
#endif
  return static_cast<std::size_t>(count);
}

int poll_precisely(std::span<pollfd> watched, std::optional<std::chrono::nanoseconds> timeout) {
  int milliseconds = -1;
  if (timeout) {
    const timespec limit = to_timespec(*timeout);
    milliseconds = static_cast<int>(limit.tv_sec * 1000 + limit.tv_nsec / 1'000'000);
    // macOS has no ppoll, so the last fraction of a millisecond is slept away.
    if (milliseconds == 0 && limit.tv_nsec > 0) ::nanosleep(&limit, nullptr);
  }
  return ::poll(watched.data(), static_cast<nfds_t>(watched.size()), milliseconds);
}

int receive_datagram_batch(int socket, std::span<DatagramHeader> batch) {
  return one_by_one(batch, [&](msghdr& header) { return ::recvmsg(socket, &header, 0); });
}

int send_datagram_batch(int socket, std::span<DatagramHeader> batch) {
  return one_by_one(batch,
                    [&](msghdr& header) { return ::sendmsg(socket, &header, MSG_NOSIGNAL); });
}

}  // namespace troupe::detail
