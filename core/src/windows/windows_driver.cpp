#include "windows/windows_driver.hpp"

#include <atomic>

#include "sockets/socket_address.hpp"
#include "windows/console_signals.hpp"
#include "windows/system_calls.hpp"

namespace troupe::detail {
namespace {

std::error_code outcome_of(int result) { return result == 0 ? std::error_code{} : last_error(); }

template <class Value>
std::error_code put_option(const Handle& socket, int level, int name, Value value) {
  return outcome_of(::setsockopt(socket_of(socket), level, name,
                                 reinterpret_cast<const char*>(&value), sizeof value));
}

template <class Value>
std::error_code put_control(const Handle& socket, DWORD code, Value value) {
  DWORD returned = 0;
  return outcome_of(::WSAIoctl(socket_of(socket), code, &value, sizeof value, nullptr, 0, &returned,
                               nullptr, nullptr));
}

}  // namespace

WindowsDriver::WindowsDriver() {
  // Winsock is never stopped, because a socket may outlive every driver.
  static const int error = [] {
    WSADATA details{};
    return ::WSAStartup(MAKEWORD(2, 2), &details);
  }();
  if (error != 0) throw std::system_error(error_from(error), "cannot start Winsock");
}

// No SO_REUSEADDR: here it would let two listeners share a port, and a restart does not need it.
Handle WindowsDriver::open_bound_socket(const Endpoint& local, HandleKind kind) {
  SocketAddress address{local};
  Handle socket = open_socket(address.family(), kind);
  std::error_code error;
  if (address.family() == AF_INET6) error = put_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (!error) error = outcome_of(::bind(socket_of(socket), address.get(), address.length));
  if (error) throw std::system_error(error);
  return socket;
}

Handle WindowsDriver::listen(const Endpoint& local) {
  Handle listener = open_bound_socket(local, HandleKind::listener);
  // Plain SOMAXCONN means about 200. This is SOMAXCONN_HINT(65535), which older MinGW lacks.
  constexpr int largest_backlog = -65535;
  if (::listen(socket_of(listener), largest_backlog) != 0) throw std::system_error(last_error());
  return listener;
}

Handle WindowsDriver::open_datagram(const Endpoint& local) {
  Handle socket = open_bound_socket(local, HandleKind::datagram);
  // Otherwise a datagram sent to a closed port makes the next receive fail.
  static_cast<void>(put_control(socket, SIO_UDP_CONNRESET, BOOL{FALSE}));
  return socket;
}

// Anonymous pipes cannot do overlapped I/O.
Pipe WindowsDriver::open_pipe() {
  static std::atomic<std::uint64_t> count = 0;
  const std::string name = R"(\\.\pipe\troupe-)" + std::to_string(::GetCurrentProcessId()) + '-' +
                           std::to_string(++count);
  constexpr DWORD buffer_bytes = 4096;
  constexpr DWORD mode = PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
  Pipe pipe;
  pipe.read_end = own_object(::CreateNamedPipeA(name.c_str(), mode, PIPE_REJECT_REMOTE_CLIENTS, 1,
                                                buffer_bytes, buffer_bytes, 0, nullptr),
                             HandleKind::pipe, "cannot open a pipe");
  pipe.write_end = own_object(::CreateFileA(name.c_str(), GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0,
                                            nullptr, OPEN_EXISTING, 0, nullptr),
                              HandleKind::pipe, "cannot open a pipe");
  return pipe;
}

Handle WindowsDriver::open_signals(std::span<const int> numbers) {
  return route_console_signals(numbers, open_pipe());
}

std::error_code WindowsDriver::set_option(const Handle& socket, SocketOption option, int value) {
  constexpr ULONG probe_interval_ms = 1000;  // the system's default
  switch (option) {
    case SocketOption::no_delay:
      return put_option(socket, IPPROTO_TCP, TCP_NODELAY, value);
    case SocketOption::keep_alive_seconds:
      return put_control(socket, SIO_KEEPALIVE_VALS,
                         tcp_keepalive{value > 0, value * 1000UL, probe_interval_ms});
    case SocketOption::reset_on_close:
      return put_option(socket, SOL_SOCKET, SO_LINGER, linger{static_cast<u_short>(value), 0});
    case SocketOption::send_buffer_bytes:
      return put_option(socket, SOL_SOCKET, SO_SNDBUF, value);
    case SocketOption::receive_buffer_bytes:
      return put_option(socket, SOL_SOCKET, SO_RCVBUF, value);
    case SocketOption::broadcast:
      return put_option(socket, SOL_SOCKET, SO_BROADCAST, value);
  }
  return error_from(WSAENOPROTOOPT);
}

std::optional<Endpoint> WindowsDriver::local_endpoint(const Handle& socket) {
  SocketAddress address;
  if (::getsockname(socket_of(socket), address.get(), &address.length) != 0) return std::nullopt;
  return address.to_endpoint();
}

std::optional<Endpoint> WindowsDriver::remote_endpoint(const Handle& socket) {
  SocketAddress address;
  if (::getpeername(socket_of(socket), address.get(), &address.length) != 0) return std::nullopt;
  return address.to_endpoint();
}

NameLookup WindowsDriver::name_lookup() const { return look_up_name; }

std::error_code WindowsDriver::shutdown_write(IoChannel& channel) {
  return outcome_of(::shutdown(socket_of(channel.handle), SD_SEND));
}

}  // namespace troupe::detail
