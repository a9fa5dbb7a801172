#include "posix/system_calls.hpp"

#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstddef>

namespace troupe::detail {

static_assert(sizeof(DatagramHeader) == sizeof(mmsghdr) &&
              offsetof(DatagramHeader, length) == offsetof(mmsghdr, msg_len));

int open_socket(int family, int type) {
  return above_standard_streams(::socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

int accept_socket(int listener) {
  return above_standard_streams(
      ::accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

int open_pipe_ends(std::array<int, 2>& ends) { return ::pipe2(ends.data(), O_CLOEXEC); }

int set_keep_alive_delay(int socket, int seconds) {
  return ::setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &seconds, sizeof seconds);
}

std::size_t count_unacknowledged(int socket) {
  // Only TCP answers the first. What a Unix socket has sent is already with its peer.
  int count = 0;
  const bool known =
      ::ioctl(socket, SIOCOUTQNSD, &count) == 0 && ::ioctl(socket, SIOCOUTQ, &count) == 0;
  return known ? static_cast<std::size_t>(count) : 0;
}

int poll_precisely(std::span<pollfd> watched, std::optional<std::chrono::nanoseconds> timeout) {
  const timespec limit = to_timespec(timeout.value_or(std::chrono::nanoseconds{}));
  return ::ppoll(watched.data(), watched.size(), timeout ? &limit : nullptr, nullptr);
}

int receive_datagram_batch(int socket, std::span<DatagramHeader> batch) {
  return ::recvmmsg(socket, reinterpret_cast<mmsghdr*>(batch.data()),
                    static_cast<unsigned>(batch.size()), 0, nullptr);
}

int send_datagram_batch(int socket, std::span<DatagramHeader> batch) {
  return ::sendmmsg(socket, reinterpret_cast<mmsghdr*>(batch.data()),
                    static_cast<unsigned>(batch.size()), MSG_NOSIGNAL);
}

}  // namespace troupe::detail
