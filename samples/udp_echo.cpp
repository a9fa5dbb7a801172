// Sends every datagram back. Try `udp_echo 127.0.0.1:7002`, and then `nc -u 127.0.0.1 7002`.

#include <cstdio>
#include <exception>
#include <troupe/net.hpp>

namespace net = troupe::net;

class UdpEcho : public troupe::Actor<UdpEcho> {
 public:
  explicit UdpEcho(net::UdpSocket socket) : socket_(std::move(socket)) { socket_.read(self()); }
  void on(net::Datagram datagram) { socket_.send(datagram.from, datagram.bytes()); }

 private:
  net::UdpSocket socket_;
};

troupe::Task<> app(net::Address address) {
  auto socket = co_await net::UdpSocket::open(address);
  auto stop = troupe::shutdown_signal();
  fmt::print("listening on udp://{}\n", socket.address());
  std::fflush(stdout);
  troupe::spawn<UdpEcho>(std::move(socket));
  co_await stop;
}

int main(int argc, char** argv) try {
  troupe::run([&] { return app(argc > 1 ? argv[1] : "127.0.0.1:0"); });
} catch (const std::exception& error) {
  fmt::print(stderr, "udp_echo: {}\n", error.what());
  return 1;
}
