#pragma once

#include <string>
#include <utility>

#include "runtime_aids.hpp"
#include "troupe/net.hpp"

namespace aids {

inline constexpr const char* any_port = "127.0.0.1:0";

/// Both ends of a connection, on this shard and not yet used.
struct Ends {
  troupe::net::Connection client;
  troupe::net::Connection server;
};

inline troupe::Task<Ends> connected_ends(troupe::net::ConnectionOptions accepted = {},
                                         troupe::net::ConnectionOptions dialled = {}) {
  using troupe::net::Connection;
  troupe::detail::Promise<Connection> promise;
  auto arrival = promise.make_future(troupe::detail::no_activity, patience);
  const troupe::net::ServeOptions options{.address = any_port, .connection = std::move(accepted)};
  // With a filter, the client's handshake would wait for this end to be used.
  const bool is_filtered = options.connection.filter != nullptr;
  auto server = co_await troupe::net::listen(options, [&](Connection connection) {
    if (is_filtered) connection.resume_reading();
    promise.set_value(std::move(connection));
  });
  const troupe::net::ConnectOptions dialling{.timeout = patience, .connection = std::move(dialled)};
  Ends ends;
  ends.client = co_await troupe::net::connect(server.address(), dialling);
  ends.server = co_await arrival;
  co_return ends;
}

/// Receives until it has at least `count` bytes, or the input ends.
inline troupe::Task<std::string> receive_text(troupe::net::Connection& from,
                                              std::size_t count = std::string::npos) {
  std::string text;
  while (text.size() < count) {
    const auto bytes = co_await troupe::timeout_after(patience, from.receive());
    if (!bytes) break;
    text += bytes->view();
  }
  co_return text;
}

/// Lines of 100 bytes, each with its number, so that loss and reordering show.
inline std::string numbered_lines(std::size_t count) {
  std::string text;
  for (std::size_t number = 0; number < count; ++number) text += fmt::format("{:.<99}\n", number);
  return text;
}

/// Sends its input back as it comes.
class Mirror : public troupe::Actor<Mirror> {
 public:
  explicit Mirror(troupe::net::Connection peer) : peer_(std::move(peer)) { peer_.read(self()); }
  void on(troupe::net::Data data) { peer_.write(data.bytes()); }
  void on(troupe::net::Closed) { stop(); }

 private:
  troupe::net::Connection peer_;
};

/// Notes each event of a connection in a journal, and stops after `Closed`.
class Scribe : public troupe::Actor<Scribe> {
 public:
  template <class F>
  Scribe(troupe::net::Connection peer, Journal journal, F framer)
      : peer_(std::move(peer)), journal_(std::move(journal)) {
    peer_.read(self(), std::move(framer));
  }
  void on(troupe::net::Line line) { journal_.add(std::string{line.text()}); }
  void on(troupe::net::Frame frame) { journal_.add(std::string{frame.text()}); }
  void on(troupe::net::Closed closed) {
    journal_.add("closed: " + closed.reason);
    peer_.write("bye");
    stop();
  }

 private:
  troupe::net::Connection peer_;
  Journal journal_;
};

}  // namespace aids
