#include <fmt/format.h>

#include <stdexcept>

#include "error_category.hpp"
#include "socket_error.hpp"
#include "with_websocket/state.hpp"
#include "with_websocket/text.hpp"

namespace troupe {
namespace detail {
namespace {

std::string describe_close_code(int code) {
  constexpr std::array meanings{"normal closure",   "going away",        "protocol error",
                                "unsupported data", "reserved",          "no code given",
                                "abnormal closure", "invalid text",      "policy violation",
                                "message too big",  "extension missing", "internal error",
                                "restarting",       "try again later",   "bad gateway"};
  const auto index = static_cast<std::size_t>(code) - 1000;
  return fmt::format("WebSocket closed with {} ({})", code,
                     index < meanings.size() ? meanings[index] : "the application's own code");
}

/// Tells the actor how the WebSocket ended, rather than how its connection did.
class WebSocketReader final : public StreamReader {
 public:
  WebSocketReader(std::unique_ptr<StreamReader> inner, const WebSocketState& state)
      : StreamReader(true), inner_(std::move(inner)), state_(state) {}

  bool next(net::Input& input) override { return inner_->next(input); }
  void deliver_closed(net::Closed closed) override {
    inner_->deliver_closed(state_.explain(std::move(closed)));
  }

 private:
  std::unique_ptr<StreamReader> inner_;
  const WebSocketState& state_;
};

Task<std::optional<net::WebSocketMessage>> receive_websocket_message(StreamRef stream,
                                                                     WebSocketState& state) {
  WebSocketFramer framer{&state};
  net::Closed closed;
  try {
    if (auto message = co_await pull_message(stream, framer)) co_return std::move(message);
  } catch (const std::system_error& failure) {
    if (stream->is_abandoned()) throw;  // and `state` has gone
    closed = {failure.code(), failure.what()};
  }
  closed = state.explain(std::move(closed));
  if (closed.error) throw SocketError(closed.error, closed.reason);
  co_return std::nullopt;
}

template <WebSocketRole role>
void append_broadcast_frame(ByteBuffer& wire, std::string_view payload, bool is_binary) {
  const Opcode opcode = is_binary || !is_utf8(payload) ? Opcode::binary : Opcode::text;
  append_frame(wire, opcode, payload, mask_for(role));
}

}  // namespace

std::optional<net::WebSocketMessage> WebSocketFramer::next(net::Input& input) const {
  return state->next(input);
}

}  // namespace detail

namespace net {

std::error_code make_error_code(CloseCode code) {
  // Never destroyed, since a static Runtime shuts down late.
  static const auto& category =
      *new detail::ErrorCategory{"troupe.websocket", &detail::describe_close_code};
  return {static_cast<int>(code), category};
}

WebSocket::WebSocket(std::unique_ptr<detail::WebSocketState> state) : state_(state.release()) {}

void WebSocket::Release::operator()(detail::WebSocketState* state) const noexcept {
  auto release = [owned = std::unique_ptr<detail::WebSocketState>{state}]() mutable {
    owned->take_leave();
    owned.reset();
  };
  if (detail::here->shard != nullptr && detail::here->port == state->port) {
    release();
  } else {
    detail::post_call(detail::port_id(state->port), std::move(release));
  }
}

detail::WebSocketState& WebSocket::state() const {
  if (!state_) throw Misuse("this WebSocket is empty: it was moved from, or never connected");
  if (detail::here->shard == nullptr || detail::here->port != state_->port) {
    throw Misuse("a WebSocket stays on the shard of its handshake: give it to an actor there");
  }
  return *state_;
}

Connection& WebSocket::connection() const { return state().connection; }

ConnectionId WebSocket::id() const { return state_ ? state_->connection.id() : ConnectionId{}; }

std::optional<Address> WebSocket::remote_address() const { return connection().remote_address(); }

const std::string& WebSocket::protocol() const { return state().protocol; }

std::optional<CloseCode> WebSocket::peer_close_code() const { return state().peer_code; }

void WebSocket::set_reader(Id actor, std::unique_ptr<detail::StreamReader> reader) {
  detail::stream_of(connection())
      ->set_reader(actor, std::make_unique<detail::WebSocketReader>(std::move(reader), state()));
}

Task<std::optional<WebSocketMessage>> WebSocket::receive() {
  return detail::receive_websocket_message(detail::stream_of(connection()), state());
}

void WebSocket::send(std::string_view text) {
  if (!detail::is_utf8(text)) {
    throw std::invalid_argument("a WebSocket's text must be valid UTF-8: use send_binary()");
  }
  state().send(detail::Opcode::text, text);
}

void WebSocket::send_binary(std::string_view bytes) { state().send(detail::Opcode::binary, bytes); }

void WebSocket::send(const WebSocketMessage& message) {
  message.is_binary ? send_binary(message.text()) : send(message.text());
}

void WebSocket::close(CloseCode code, std::string_view reason) {
  if (!detail::may_be_sent(code)) {
    throw std::invalid_argument(fmt::format("the close code {} may not be sent: use 3000 to 4999",
                                            static_cast<unsigned>(code)));
  }
  state().close(code, reason);
}

Membership Broadcast::join(WebSocket& member) const {
  using enum detail::WebSocketRole;
  return join(member.connection(), member.state().role == server
                                       ? &detail::append_broadcast_frame<server>
                                       : &detail::append_broadcast_frame<client>);
}

}  // namespace net
}  // namespace troupe
