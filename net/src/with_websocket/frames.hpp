#pragma once

// The framing of RFC 6455, section 5, without any I/O.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "troupe/net/framing.hpp"
#include "troupe/net/websocket/message.hpp"

namespace troupe::detail {

enum class Opcode : std::uint8_t { continuation, text, binary, close = 8, ping, pong };

using FrameMask = std::array<char, 4>;

inline constexpr std::size_t max_control_payload = 125;

/// Appends one final frame. A client's frames have a mask.
void append_frame(ByteBuffer& wire, Opcode opcode, std::string_view payload,
                  std::optional<FrameMask> mask = std::nullopt);

bool may_be_sent(net::CloseCode code);

/// A whole message, or a control frame.
struct WebSocketUnit {
  Opcode opcode;
  Bytes payload;  ///< of a close frame, the reason
  net::CloseCode close_code = net::CloseCode::none;
};

/// Takes payload as it arrives, so that memory follows what was sent rather than what was
/// announced, and bad text is refused at its first bad byte. It throws std::system_error with the
/// `CloseCode` that the peer has earned.
class FrameParser {
 public:
  FrameParser(bool expects_masks, std::size_t max_message_bytes)
      : max_message_bytes_(max_message_bytes), expects_masks_(expects_masks) {}

  std::optional<WebSocketUnit> next(net::Input& input);

 private:
  struct Header {
    Opcode opcode;
    bool is_final;
    std::size_t size;
    std::uint64_t payload_size;
    FrameMask mask;
  };

  std::optional<Header> peek_header(std::string_view bytes) const;
  void begin_data_frame(const Header& header);
  void take_payload(net::Input& input);

  ByteBuffer message_;
  std::size_t max_message_bytes_;
  std::size_t checked_bytes_ = 0;                 // of text
  std::size_t payload_left_ = 0;                  // in this frame
  FrameMask mask_{};                              // turned to suit the next byte
  Opcode message_opcode_ = Opcode::continuation;  // which stands for no message under way
  bool is_in_frame_ = false;
  bool is_final_frame_ = false;
  bool expects_masks_;
};

}  // namespace troupe::detail
