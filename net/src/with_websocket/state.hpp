#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "stream/stream.hpp"
#include "troupe/net/websocket.hpp"
#include "with_websocket/frames.hpp"

namespace troupe::detail {

enum class WebSocketRole : std::uint8_t { server, client };

/// A WebSocket after its handshake: control frames, the search for a dead peer, and closing. It
/// belongs to the shard that made it.
class WebSocketState final : private Alarm {
 public:
  WebSocketState(net::Connection upgraded, WebSocketRole its_role, std::string agreed_protocol,
                 const net::WebSocketOptions& options);
  ~WebSocketState() = default;

  std::optional<net::WebSocketMessage> next(net::Input& input);
  void send(Opcode opcode, std::string_view payload);
  /// Sends the close frame, unless that has been done. Nothing is sent after it.
  void close(net::CloseCode code, std::string_view reason);
  /// Call it on its shard, before destroying it.
  void take_leave();

  /// What the end of the connection means for the WebSocket.
  net::Closed explain(net::Closed of_connection) const;

  const WebSocketRole role;
  const std::uint32_t port = here->port;
  const std::string protocol;
  std::optional<net::CloseCode> peer_code;
  net::Connection connection;

 private:
  void on_peer_close(net::CloseCode code, std::string_view reason);
  void conclude(net::CloseCode code, net::Closed verdict);
  void wait(Duration time);
  bool is_silence_excused();
  void ring() override;

  Stream& stream_;
  FrameParser parser_;
  Duration ping_interval_;
  Duration answer_timeout_;
  std::unique_ptr<net::Closed> verdict_;
  std::uint64_t sends_seen_ = UINT64_MAX;
  bool has_heard_ = false;
  bool has_pinged_ = false;
  bool has_sent_close_ = false;
};

/// The mask for the next frame that this side sends.
std::optional<FrameMask> mask_for(WebSocketRole role);

}  // namespace troupe::detail
