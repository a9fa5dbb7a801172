// What the socket rows share.
#pragma once

#include <troupe/net.hpp>

#include "stage.hpp"

namespace bench {

inline troupe::Task<> announce_and_wait(troupe::Task<troupe::net::Server> opening) {
  const auto server = co_await std::move(opening);
  say("port", Count{server.port()});
  co_await troupe::shutdown_signal();
}

// The plain echo server: one actor for each connection.
class Echo : public troupe::Actor<Echo> {
 public:
  explicit Echo(troupe::net::Connection peer) : peer_(std::move(peer)) { peer_.read(self()); }

  void on(const troupe::net::Data& data) { peer_.write(data.bytes()); }
  void on(const troupe::net::Closed&) { stop(); }

 private:
  troupe::net::Connection peer_;
};

}  // namespace bench
