#pragma once

#include "../stream_aids.hpp"
#include "troupe/net/websocket.hpp"

namespace aids {

/// Sends messages back, obeys a few words, and notes how it ended.
class Parrot : public troupe::Actor<Parrot> {
 public:
  Parrot(troupe::net::WebSocket peer, Journal journal)
      : peer_(std::move(peer)), journal_(std::move(journal)) {
    peer_.read(self());
  }

  troupe::Task<> on(troupe::net::WebSocketMessage message) {
    if (message.text() == "close") peer_.close(troupe::net::CloseCode{4000}, "as asked");
    if (message.text() == "stop") stop();
    if (message.text() == "fail") throw std::runtime_error("as asked");
    if (message.text() == "doze") co_await troupe::sleep(std::chrono::hours{1});
    peer_.send(message);
  }

  void on(const troupe::net::Closed& closed) {
    journal_.add(fmt::format("{} {}", closed.error.value(), closed.reason));
    stop();
  }

 private:
  troupe::net::WebSocket peer_;
  Journal journal_;
};

inline troupe::Task<troupe::net::Server> serve_parrots(Journal journal = {},
                                                       troupe::net::WebSocketOptions options = {},
                                                       troupe::net::ConnectionOptions under = {}) {
  troupe::net::http::Routes routes;
  routes.get("/", troupe::net::websocket<Parrot>(options, journal));
  return troupe::net::http::serve({.address = any_port, .connection = std::move(under)}, routes);
}

/// With the key of RFC 6455's example.
inline std::string handshake(std::string_view more_headers = "") {
  return fmt::format(
      "GET / HTTP/1.1\r\nHost: Chat.test:8080\r\nUpgrade: WebSocket\r\n"
      "Connection: keep-alive, Upgrade\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"
      "Sec-WebSocket-Version: 13\r\n{}\r\n",
      more_headers);
}

inline std::string after_head(const std::string& response) {
  return response.substr(response.find("\r\n\r\n") + 4);
}

inline std::string url_of(const troupe::net::Server& server, std::string_view scheme = "ws") {
  return fmt::format("{}://{}", scheme, server.address());
}

inline troupe::Task<std::string> next_text(troupe::net::WebSocket& socket) {
  const auto message = co_await socket.receive();
  co_return message ? message->content.to_string() : "<closed>";
}

}  // namespace aids
