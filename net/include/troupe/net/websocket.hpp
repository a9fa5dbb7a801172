#pragma once

#if defined(TROUPE_WITHOUT_OPENSSL) || defined(TROUPE_WITHOUT_UTFCPP)
#error "WebSocket needs OpenSSL and utfcpp, and this Troupe was built without one of them"
#endif

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "troupe/net/http.hpp"
#include "troupe/net/websocket/message.hpp"
#include "troupe/net/websocket/options.hpp"

namespace troupe {
namespace detail {

class WebSocketState;

struct WebSocketFramer {
  std::optional<net::WebSocketMessage> next(net::Input& input) const;
  WebSocketState* state;
};

}  // namespace detail

namespace net {

/// An open WebSocket, which stays on the shard of its handshake. While it is being read it answers
/// pings and the peer's close. Destroying it flushes, and closes with `normal`: or with
/// `going_away` during shutdown, or `internal_error` if its actor has failed.
class WebSocket {
 public:
  WebSocket() = default;
  explicit WebSocket(std::unique_ptr<detail::WebSocketState> state);

  explicit operator bool() const { return state_ != nullptr; }
  ConnectionId id() const;
  std::optional<Address> remote_address() const;
  /// The subprotocol that was agreed, or an empty string.
  const std::string& protocol() const;

  /// Sends each `WebSocketMessage` to `actor`, which is on this shard, and then `Closed`. That has
  /// no error if the peer answered `close`, or closed with `normal`, `going_away` or no code.
  template <class A>
  void read(Ref<A> actor) {
    using Reader = detail::ActorReader<A, detail::WebSocketFramer>;
    set_reader(actor.id(), std::make_unique<Reader>(detail::WebSocketFramer{&state()}));
  }
  /// Instead of `read`: the next message, or nothing once it has closed without error. Throws
  /// std::system_error otherwise. Cancelling it loses nothing.
  Task<std::optional<WebSocketMessage>> receive();
  void pause_reading() { connection().pause_reading(); }
  void resume_reading() { connection().resume_reading(); }

  /// These never wait, and do nothing once either side has closed. Text that is not valid UTF-8
  /// throws std::invalid_argument.
  void send(std::string_view text);
  void send_binary(std::string_view bytes);
  void send(const WebSocketMessage& message);
  /// As `Connection::drained`.
  Task<> drained(Delay patience = std::chrono::seconds{30}) {
    return connection().drained(patience);
  }
  std::size_t unsent_bytes() const { return connection().unsent_bytes(); }

  /// Starts the closing handshake. Messages still arrive until the peer answers, and then `Closed`.
  /// `reason` is cut to 123 bytes. A code that may not be sent throws std::invalid_argument.
  void close(CloseCode code = CloseCode::normal, std::string_view reason = {});
  /// The code that the peer closed with, once it has.
  std::optional<CloseCode> peer_close_code() const;

 private:
  friend class Broadcast;
  struct Release {
    void operator()(detail::WebSocketState* state) const noexcept;
  };

  detail::WebSocketState& state() const;
  Connection& connection() const;
  void set_reader(Id actor, std::unique_ptr<detail::StreamReader> reader);

  std::unique_ptr<detail::WebSocketState, Release> state_;
};

/// For an HTTP handler that checks a request before it upgrades: the answer to the handshake, or a
/// refusal that says why. Once that answer is written, `opened` gets the socket, on its shard.
http::Response accept_websocket(const http::Request& request, std::function<void(WebSocket)> opened,
                                const WebSocketOptions& options = {});

/// An HTTP handler that spawns `A(WebSocket, args...)` for each client, with its own copy of the
/// arguments: `routes.get("/ws", net::websocket<Session>(rooms))`.
template <class A, class... Args>
http::Handler websocket(WebSocketOptions options, Args... args) {
  static_assert(std::constructible_from<A, WebSocket, Args...>,
                "websocket<A>(args...) needs a constructor A(net::WebSocket, args...)");
  const auto opened = [... kept = detail::Kept<Args>(std::move(args))](WebSocket socket) {
    spawn<A>(std::move(socket), kept...);
  };
  return [options = std::move(options), opened](const http::Request& request) {
    return accept_websocket(request, opened, options);
  };
}

template <class A, class... Args>
http::Handler websocket(Args... args) {
  return websocket<A>(WebSocketOptions{}, std::move(args)...);
}

/// Connects to a `ws://` or `wss://` URL. Throws std::invalid_argument for a bad one, `Timeout`,
/// or std::system_error, which has the server's status if it refused.
Task<WebSocket> connect_websocket(std::string url, WebSocketClientOptions options = {});

}  // namespace net
}  // namespace troupe
