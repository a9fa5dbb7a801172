// The least that an echo server can do: one recv and one send a message, spinning before it sleeps.
#include "sockets.hpp"

namespace bench::echo {
namespace {

int listen_on_free_port() {
  const int listener = tcp_socket();
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  checked(bind(listener, reinterpret_cast<sockaddr*>(&address), size), "bind");
  checked(listen(listener, SOMAXCONN), "listen");
  checked(getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  say("port", Count{ntohs(address.sin_port)});
  return listener;
}

void run(Arguments) {
  static std::array<char, 65536> buffer;
  Poller poller;
  const int listener = listen_on_free_port();
  poller.add(listener, listener);
  const auto on_readable = [&](int socket) {
    if (socket == listener) {
      const int accepted = checked(accept(listener, nullptr, nullptr), "accept");
      poller.add(accepted, accepted);
    } else if (const auto size = recv(socket, buffer.data(), buffer.size(), 0); size > 0) {
      send_all(socket, {buffer.data(), static_cast<std::size_t>(size)});
    } else {
      close(socket);
    }
  };
  for (Stopwatch quiet;;) {
    const bool spin = quiet.elapsed() < std::chrono::microseconds(50);
    if (poller.poll(spin ? 0 : -1, on_readable)) quiet = {};
  }
}

const Workload workload{"echo", run};

}  // namespace
}  // namespace bench::echo
