#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "protocol/limits.hpp"
#include "troupe/net/framing.hpp"

namespace chat {

/// Bytes to send back as they are.
struct TelnetAnswer {
  std::string bytes;
};

/// Frames as `net::Lines` does, with telnet's commands (RFC 854) taken out. Each of those starts
/// with a byte that UTF-8 never has, so other clients notice nothing. It refuses every option,
/// which leaves the editing and the echo of a line to the client.
class TelnetLines {
 public:
  using Framed = std::variant<troupe::net::Line, troupe::net::LineTooLong, TelnetAnswer>;

  std::optional<Framed> next(troupe::net::Input& input);

 private:
  enum class State : std::uint8_t {
    text,
    after_data_mark,
    command,
    option,
    subnegotiation,
    subnegotiation_command
  };

  void take_text(troupe::net::Input& input);
  std::optional<TelnetAnswer> take_command_byte(char byte);
  void begin_command(char byte);
  void take_subnegotiation_byte(char byte, bool follows_iac);
  void add_text(std::string_view text);

  troupe::net::Lines lines_{.max_bytes = max_line_bytes};
  troupe::ByteBuffer text_;  // at most one line
  State state_ = State::text;
  std::size_t subnegotiation_bytes_ = 0;
  char subnegotiation_option_ = 0;
  char verb_ = 0;     // of the option that is being named
  char last_ = '\n';  // of the text
  bool is_telnet_ = false;
  bool has_text_ = false;
};

}  // namespace chat
