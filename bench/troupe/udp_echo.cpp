// One actor that sends every datagram back.
#include <troupe/net.hpp>

#include "stage.hpp"

namespace bench::udp_echo {
namespace {

namespace net = troupe::net;

class Echo : public troupe::Actor<Echo> {
 public:
  explicit Echo(net::UdpSocket socket) : socket_(std::move(socket)) { socket_.read(self()); }

  void on(const net::Datagram& datagram) { socket_.send(datagram.from, datagram.bytes()); }

 private:
  net::UdpSocket socket_;
};

troupe::Task<> app(Arguments) {
  auto socket = co_await net::UdpSocket::open("127.0.0.1:0");
  say("port", Count{socket.port()});
  troupe::spawn<Echo>(std::move(socket));
  co_await troupe::shutdown_signal();
}

const Workload workload{"udp_echo", in_service<app>};

}  // namespace
}  // namespace bench::udp_echo
