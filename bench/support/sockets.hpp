// Bare loopback sockets and epoll, for the load generators and the floor.
#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "workload.hpp"

namespace bench {

template <typename Result>
Result checked(Result result, const char* call) {
  if (result < 0) fail(std::string(call) + ": " + std::strerror(errno));
  return result;
}

inline sockaddr_in loopback(Count port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(static_cast<std::uint16_t>(port)),
          .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// Blocking, and without Nagle's delay. Accepted sockets inherit that.
inline int tcp_socket() {
  const int socket = checked(::socket(AF_INET, SOCK_STREAM, 0), "socket");
  const int on = 1;
  checked(setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
  return socket;
}

inline int connect_to(Count port) {
  const int socket = tcp_socket();
  // Closing resets, so that runs do not use up the ports with connections in TIME_WAIT.
  const linger reset{.l_onoff = 1, .l_linger = 0};
  checked(setsockopt(socket, SOL_SOCKET, SO_LINGER, &reset, sizeof reset), "setsockopt");
  const sockaddr_in address = loopback(port);
  checked(connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address), "connect");
  return socket;
}

inline void send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(checked(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL), "send"));
  }
}

inline std::string_view receive_some(int socket, std::span<char> buffer) {
  const auto size = checked(recv(socket, buffer.data(), buffer.size(), 0), "recv");
  if (size == 0) fail("the server closed a connection");
  return {buffer.data(), static_cast<std::size_t>(size)};
}

class Poller {
 public:
  void add(int socket, std::uint64_t tag) const {
    epoll_event event{.events = EPOLLIN, .data = {.u64 = tag}};
    checked(epoll_ctl(epoll_, EPOLL_CTL_ADD, socket, &event), "epoll_ctl");
  }

  // Calls `on_readable(tag)` for each readable socket, and says whether there was one.
  bool poll(int timeout_ms, auto on_readable) {
    const int count = epoll_wait(epoll_, events_.data(), events_.size(), timeout_ms);
    for (int i = 0; i < count; ++i) on_readable(events_[i].data.u64);
    return count > 0;
  }

 private:
  int epoll_ = checked(epoll_create1(0), "epoll_create1");
  std::array<epoll_event, 1024> events_{};
};

}  // namespace bench
