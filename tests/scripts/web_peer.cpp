// Troupe's side of web_test.py, for what no sample does.
//
//   web_peer serve [IDENTITY]     HTTPS and WSS, and one line of raw TLS on a second port
//   web_peer mirror URL [CA]      a WebSocket client that sends back what it gets
//   web_peer say ADDRESS CA TEXT  a TLS client that sends a line and prints the answer

#include <cstdio>
#include <troupe/net/tls.hpp>
#include <troupe/net/websocket.hpp>

namespace {

namespace net = troupe::net;
using troupe::Task;
using Words = std::vector<std::string>;

constexpr std::size_t roomy = std::size_t{32} * 1024 * 1024;

Task<> mirror(net::WebSocket peer) {
  while (const auto message = co_await peer.receive()) peer.send(*message);
}

class SocketMirror : public troupe::Actor<SocketMirror> {
 public:
  explicit SocketMirror(net::WebSocket peer) : peer_(std::move(peer)) { peer_.read(self()); }
  void on(const net::WebSocketMessage& message) { peer_.send(message); }
  void on(const net::Closed&) { stop(); }

 private:
  net::WebSocket peer_;
};

class OneLine : public troupe::Actor<OneLine> {
 public:
  explicit OneLine(net::Connection peer) : peer_(std::move(peer)) {
    peer_.read(self(), net::Lines{});
  }
  void on(const net::Line& line) {
    peer_.write(fmt::format("heard {}\n", line.text()));
    stop();
  }
  void on(const net::Closed&) { stop(); }

 private:
  net::Connection peer_;
};

Task<> serve(std::string identity) {
  net::ServeOptions options{.address = "127.0.0.1:0"};
  if (!identity.empty())
    options.connection.filter = co_await net::Tls::server({identity, identity});
  net::http::Routes routes;
  routes.get("/", net::websocket<SocketMirror>(net::WebSocketOptions{.max_message_bytes = roomy}));
  routes.post("/", [](const net::http::Request& request) {
    return net::http::Response{200, "application/octet-stream", request.body};
  });
  const auto web = co_await net::http::serve(options, routes);
  const auto raw = co_await net::serve<OneLine>(options);
  auto stop = troupe::shutdown_signal();
  fmt::print("{} {}\n", raw.address(), web.address());
  std::fflush(stdout);
  co_await stop;
}

Task<> app(Words words) {
  words.resize(4);
  if (words[0] == "serve") co_return co_await serve(words[1]);
  net::ConnectOptions options{.timeout = std::chrono::minutes{1}};
  if (!words[2].empty()) options.connection.filter = co_await net::Tls::client({words[2]});
  if (words[0] == "mirror") {
    const net::WebSocketClientOptions client{.websocket = {.max_message_bytes = roomy},
                                             .connect = options};
    co_return co_await mirror(co_await net::connect_websocket(words[1], client));
  }
  net::Connection server = co_await net::connect(words[1], options);
  server.write(words[3] + "\n");
  net::Lines lines;
  fmt::print("{}\n", std::get<net::Line>((co_await server.receive(lines)).value()).text());
}

}  // namespace

int main(int argc, char** argv) try {
  troupe::run({.shards = 2}, [&] { return app({argv + 1, argv + argc}); });
} catch (const std::exception& error) {
  fmt::print("{}\n", error.what());
  return 1;
}
