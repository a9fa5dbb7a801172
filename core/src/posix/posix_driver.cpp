#include "posix/posix_driver.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <limits>

#include "posix/signal_pipes.hpp"
#include "posix/system_calls.hpp"
#include "sockets/socket_address.hpp"
#include "troupe/core/shard/host_process.hpp"

namespace troupe::detail {
namespace {

template <class Value>
std::error_code set_socket_option(int socket, int level, int name, Value value) {
  return ::setsockopt(socket, level, name, &value, sizeof value) == 0 ? std::error_code{}
                                                                      : last_error();
}

/// Removes a Unix socket's file if no socket is behind it, as after a crash.
void remove_if_abandoned(SocketAddress& address) noexcept {
  if (address.family() != AF_UNIX) return;
  const char* path = reinterpret_cast<const sockaddr_un*>(address.get())->sun_path;
  struct stat file{};
  if (::lstat(path, &file) != 0 || !S_ISSOCK(file.st_mode)) return;
  // A live listener turns a datagram socket down for its type, and so is not disturbed.
  const int probe = open_socket(AF_UNIX, SOCK_DGRAM);
  if (probe < 0) return;
  if (::connect(probe, address.get(), address.length) != 0 && errno == ECONNREFUSED) ::unlink(path);
  ::close(probe);
}

void close_bound_socket(NativeHandle socket) noexcept {
  SocketAddress address;
  ::getsockname(static_cast<int>(socket), address.get(), &address.length);
  close_descriptor(socket);
  remove_if_abandoned(address);
}

Handle open_bound_socket(const Endpoint& local, HandleKind kind) {
  SocketAddress address{local};
  const bool listens = kind == HandleKind::listener;
  const int socket = open_socket(address.family(), listens ? SOCK_STREAM : SOCK_DGRAM);
  if (socket < 0) throw std::system_error(last_error());
  Handle handle{socket, kind, close_bound_socket};
  // A restarted server need not wait for its old connections to time out.
  if (listens) static_cast<void>(set_socket_option(socket, SOL_SOCKET, SO_REUSEADDR, 1));
  // Systems differ on whether [::] includes IPv4.
  if (address.family() == AF_INET6) {
    static_cast<void>(set_socket_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0));
  }
  remove_if_abandoned(address);
  if (::bind(socket, address.get(), address.length) != 0) throw std::system_error(last_error());
  return handle;
}

template <class Query>
std::optional<Endpoint> query_endpoint(const Handle& socket, Query query) {
  SocketAddress address;
  if (query(descriptor_of(socket), address.get(), &address.length) != 0) return std::nullopt;
  return address.to_endpoint();
}

}  // namespace

Handle PosixDriver::listen(const Endpoint& local) {
  Handle listener = open_bound_socket(local, HandleKind::listener);
  // The system cuts the backlog down to its own limit.
  if (::listen(descriptor_of(listener), std::numeric_limits<int>::max()) != 0) {
    throw std::system_error(last_error());
  }
  return listener;
}

Handle PosixDriver::open_datagram(const Endpoint& local) {
  return open_bound_socket(local, HandleKind::datagram);
}

Pipe PosixDriver::open_pipe() {
  fill_standard_streams();
  std::array<int, 2> ends{};
  if (open_pipe_ends(ends) != 0) throw std::system_error(last_error(), "cannot open a pipe");
  return {{ends[0], HandleKind::pipe, close_descriptor},
          {ends[1], HandleKind::pipe, close_descriptor}};
}

Handle PosixDriver::open_signals(std::span<const int> numbers) {
  return route_signals(numbers, open_pipe());
}

std::error_code PosixDriver::set_option(const Handle& socket, SocketOption option, int value) {
  const int descriptor = descriptor_of(socket);
  switch (option) {
    case SocketOption::no_delay:
      return set_socket_option(descriptor, IPPROTO_TCP, TCP_NODELAY, value);
    case SocketOption::keep_alive_seconds:
      if (value > 0 && set_keep_alive_delay(descriptor, value) != 0) return last_error();
      return set_socket_option(descriptor, SOL_SOCKET, SO_KEEPALIVE, value > 0 ? 1 : 0);
    case SocketOption::reset_on_close:
      return set_socket_option(descriptor, SOL_SOCKET, SO_LINGER, linger{value, 0});
    case SocketOption::send_buffer_bytes:
      return set_socket_option(descriptor, SOL_SOCKET, SO_SNDBUF, value);
    case SocketOption::receive_buffer_bytes:
      return set_socket_option(descriptor, SOL_SOCKET, SO_RCVBUF, value);
    case SocketOption::broadcast:
      return set_socket_option(descriptor, SOL_SOCKET, SO_BROADCAST, value);
  }
  return error_from(ENOPROTOOPT);
}

std::optional<Endpoint> PosixDriver::local_endpoint(const Handle& socket) {
  return query_endpoint(socket, ::getsockname);
}

std::optional<Endpoint> PosixDriver::remote_endpoint(const Handle& socket) {
  return query_endpoint(socket, ::getpeername);
}

std::size_t PosixDriver::unacknowledged_bytes(const Handle& stream) {
  return count_unacknowledged(descriptor_of(stream));
}

NameLookup PosixDriver::name_lookup() const { return look_up_name; }

std::error_code PosixDriver::shutdown_write(IoChannel& channel) {
  return ::shutdown(descriptor_of(channel.handle), SHUT_WR) == 0 ? std::error_code{} : last_error();
}

}  // namespace troupe::detail
