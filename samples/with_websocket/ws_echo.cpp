// Sends every WebSocket message back. Try `ws_echo 127.0.0.1:7002`, and then
// `python3 -m websockets ws://127.0.0.1:7002`.

#include <cstdio>
#include <exception>
#include <troupe/net/websocket.hpp>

namespace net = troupe::net;

class Echo : public troupe::Actor<Echo> {
 public:
  explicit Echo(net::WebSocket peer) : peer_(std::move(peer)) { peer_.read(self()); }
  void on(net::WebSocketMessage message) { peer_.send(message); }
  void on(net::Closed) { stop(); }

 private:
  net::WebSocket peer_;
};

troupe::Task<> app(net::Address address) {
  net::http::Routes routes;
  routes.get("/{path...}", net::websocket<Echo>());
  auto server = co_await net::http::serve(address, routes);
  auto stop = troupe::shutdown_signal();
  fmt::print("listening on ws://{}\n", server.address());
  std::fflush(stdout);
  co_await stop;
}

int main(int argc, char** argv) try {
  troupe::run([&] { return app(argc > 1 ? argv[1] : "127.0.0.1:0"); });
} catch (const std::exception& error) {
  fmt::print(stderr, "ws_echo: {}\n", error.what());
  return 1;
}
