// Sends every line back. Try `echo 127.0.0.1:7001`, and then `nc 127.0.0.1 7001`.

#include <cstdio>
#include <exception>
#include <troupe/net.hpp>

namespace net = troupe::net;

class Echo : public troupe::Actor<Echo> {
 public:
  explicit Echo(net::Connection peer) : peer_(std::move(peer)) { peer_.read(self(), net::Lines{}); }
  void on(net::Line line) { peer_.write(fmt::format("{}\n", line.text())); }
  void on(net::Closed) { stop(); }

 private:
  net::Connection peer_;
};

troupe::Task<> app(net::Address address) {
  auto server = co_await net::serve<Echo>(address);
  auto stop = troupe::shutdown_signal();
  fmt::print("listening on tcp://{}\n", server.address());
  std::fflush(stdout);
  co_await stop;
}

int main(int argc, char** argv) try {
  troupe::run([&] { return app(argc > 1 ? argv[1] : "127.0.0.1:0"); });
} catch (const std::exception& error) {
  fmt::print(stderr, "echo: {}\n", error.what());
  return 1;
}
