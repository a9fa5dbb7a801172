// A TCP proxy: `proxy TARGET [ADDRESS]`. Each direction reads only as fast as the other side takes,
// and passes end of input on without ending the opposite direction.

#include <cstdio>
#include <exception>
#include <troupe/net.hpp>

namespace net = troupe::net;

class Tunnel : public troupe::Actor<Tunnel> {
 public:
  Tunnel(net::Connection client, net::Address target)
      : client_(std::move(client)), target_(std::move(target)) {}

  // If this throws, the actor fails: that is logged, and closes the client.
  troupe::Task<> on(troupe::Started) {
    server_ = co_await net::connect(target_);
    start(copy(client_, server_));
    start(copy(server_, client_));
  }

 private:
  troupe::Task<> copy(net::Connection& from, net::Connection& to) {
    try {
      while (auto bytes = co_await from.receive()) {
        to.write(*bytes);
        co_await to.drained(troupe::forever);
      }
      to.shutdown_write();
    } catch (const std::system_error&) {
      from.abort();
      to.abort();  // so that neither side takes a cut-off stream for a whole one
    }
    if (--open_directions_ == 0) stop();
  }

  net::Connection client_;
  net::Connection server_;
  net::Address target_;
  int open_directions_ = 2;
};

troupe::Task<> app(net::Address target, net::Address address) {
  auto server = co_await net::serve<Tunnel>(address, target);
  auto stop = troupe::shutdown_signal();
  fmt::print("listening on tcp://{}\n", server.address());
  std::fflush(stdout);
  co_await stop;
}

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: proxy TARGET_HOST:PORT [ADDRESS:PORT]");
  troupe::run([&] { return app(argv[1], argc > 2 ? argv[2] : "127.0.0.1:0"); });
} catch (const std::exception& error) {
  fmt::print(stderr, "proxy: {}\n", error.what());
  return 1;
}
