#pragma once

#include <cstdint>
#include <string_view>
#include <system_error>
#include <type_traits>

#include "troupe/net/events.hpp"

namespace troupe::net {

/// One whole message, however it was fragmented. Text is valid UTF-8.
struct WebSocketMessage {
  Bytes content;
  bool is_binary = false;
  ConnectionId connection{};

  const Bytes& bytes() const { return content; }
  std::string_view text() const { return content.view(); }
};

/// Why a WebSocket closed. Compare it with `Closed::error`. Applications may use 3000 to 4999.
enum class CloseCode : std::uint16_t {
  normal = 1000,
  going_away = 1001,
  protocol_error = 1002,
  unsupported_data = 1003,
  none = 1005,      ///< the peer gave no code; never sent
  abnormal = 1006,  ///< the peer vanished or went silent; never sent
  invalid_text = 1007,
  policy_violation = 1008,
  too_big = 1009,
  internal_error = 1011,
  restarting = 1012,
  try_again_later = 1013,
};

std::error_code make_error_code(CloseCode code);

}  // namespace troupe::net

template <>
struct std::is_error_code_enum<troupe::net::CloseCode> : std::true_type {};
