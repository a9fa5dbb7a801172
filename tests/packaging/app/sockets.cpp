#include <troupe/net.hpp>

namespace net = troupe::net;

struct Greeter : troupe::Actor<Greeter> {
  explicit Greeter(net::Connection peer) {
    peer.write("42");
    stop();
  }
};

troupe::Task<> app() {
  const auto server = co_await net::serve<Greeter>("127.0.0.1:0");
  auto connection = co_await net::connect(fmt::format("127.0.0.1:{}", server.port()));
  while (const auto bytes = co_await connection.receive()) fmt::print("{}", bytes->view());
}

int main() { troupe::run(app); }
