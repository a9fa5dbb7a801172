#include "protocol/telnet.hpp"

#include <algorithm>
#include <utility>

namespace chat {
namespace {

namespace telnet {
constexpr char iac = '\xff';  // "interpret as command"
constexpr char dont = '\xfe';
constexpr char please_do = '\xfd';
constexpr char wont = '\xfc';
constexpr char will = '\xfb';
constexpr char begin_subnegotiation = '\xfa';
constexpr char erase_line = '\xf8';
constexpr char erase_character = '\xf7';
constexpr char interrupt = '\xf4';
constexpr char data_mark = '\xf2';
constexpr char end_subnegotiation = '\xf0';
constexpr unsigned char lowest_command = 0xec;
constexpr char timing_mark = 6;
constexpr char window_size = 31;
}  // namespace telnet

std::optional<TelnetAnswer> answer_to_option(char verb, char option) {
  if (verb == telnet::will) return TelnetAnswer{{telnet::iac, telnet::dont, option}};
  if (verb != telnet::please_do) return {};  // answering a refusal could go on for ever
  // After Ctrl-C a client asks for a timing mark (RFC 860), and hides all output until it comes.
  const char answer = option == telnet::timing_mark ? telnet::will : telnet::wont;
  return TelnetAnswer{{telnet::iac, answer, option}};
}

}  // namespace

std::optional<TelnetLines::Framed> TelnetLines::next(troupe::net::Input& input) {
  while (true) {
    troupe::net::Input text{text_, input.has_ended() && input.size() == 0, input.connection()};
    if (auto line = lines_.next(text)) {
      return std::visit([](auto& which) { return Framed{std::move(which)}; }, *line);
    }
    if (input.size() == 0) return {};
    if (state_ == State::text || state_ == State::after_data_mark) {
      take_text(input);
      continue;
    }
    const char byte = input.view().front();
    input.skip(1);
    if (auto answer = take_command_byte(byte)) return std::move(*answer);
  }
}

void TelnetLines::take_text(troupe::net::Input& input) {
  const std::string_view bytes = input.view();
  std::size_t count = 1;
  const bool is_continuation = (static_cast<unsigned char>(bytes.front()) & 0xc0U) == 0x80;
  if (std::exchange(state_, State::text) == State::after_data_mark && is_continuation) {
    add_text({&telnet::data_mark, 1});  // it began a UTF-8 character after all
  }
  if (bytes.front() == telnet::iac) {
    state_ = State::command;
  } else if (bytes.front() == telnet::data_mark && (last_ == '\n' || is_telnet_)) {
    // A synch sends the IAC before this as urgent data, which is not part of the stream.
    state_ = State::after_data_mark;
  } else if (bytes.front() == '\0' && last_ == '\r' && is_telnet_) {
    add_text("\n");  // what Enter sends when a client passes on each key
  } else {
    const auto is_special = [](char c) {
      return c == '\n' || c == '\0' || c == telnet::iac || c == telnet::data_mark;
    };
    if (bytes.front() != '\n') {
      count = static_cast<std::size_t>(std::find_if(bytes.begin() + 1, bytes.end(), is_special) -
                                       bytes.begin());
    }
    add_text(bytes.substr(0, count));
  }
  input.skip(count);
}

std::optional<TelnetAnswer> TelnetLines::take_command_byte(char byte) {
  switch (std::exchange(state_, State::text)) {
    case State::command:
      begin_command(byte);
      break;
    case State::option:
      return answer_to_option(verb_, byte);
    case State::subnegotiation:
      take_subnegotiation_byte(byte, /*follows_iac=*/false);
      break;
    case State::subnegotiation_command:
      take_subnegotiation_byte(byte, /*follows_iac=*/true);
      break;
    case State::text:
    case State::after_data_mark:
      break;
  }
  return {};
}

void TelnetLines::begin_command(char byte) {
  const bool is_utf16_mark = byte == telnet::dont && !is_telnet_ && !has_text_;
  if (static_cast<unsigned char>(byte) < telnet::lowest_command || byte == telnet::iac ||
      is_utf16_mark) {
    // It is text in another encoding, which gets its error as such.
    return add_text(std::string{telnet::iac, byte});
  }
  is_telnet_ = true;
  switch (byte) {
    case telnet::will:
    case telnet::wont:
    case telnet::please_do:
    case telnet::dont:
      verb_ = byte;
      state_ = State::option;
      break;
    case telnet::begin_subnegotiation:
      subnegotiation_bytes_ = 0;
      state_ = State::subnegotiation;
      break;
    // These take back what was typed. As control characters, they keep its line from being said.
    case telnet::erase_character:
      add_text("\b");
      break;
    case telnet::erase_line:
    case telnet::interrupt:
      if (last_ != '\n') add_text("\x03\n");
      break;
    default:
      break;
  }
}

void TelnetLines::take_subnegotiation_byte(char byte, bool follows_iac) {
  if (follows_iac && byte == telnet::end_subnegotiation) return;
  if (++subnegotiation_bytes_ == 1) subnegotiation_option_ = byte;
  // Clients send their window's size unasked, and any of its four bytes may equal a newline.
  const bool is_size = subnegotiation_option_ == telnet::window_size && subnegotiation_bytes_ <= 5;
  if ((byte == '\n' && !is_size) || subnegotiation_bytes_ > max_subnegotiation_bytes) {
    // So it was not telnet's. Its line gets the error for text in another encoding.
    return add_text(std::string{telnet::iac, byte});
  }
  const bool is_iac = byte == telnet::iac && !follows_iac;
  state_ = is_iac ? State::subnegotiation_command : State::subnegotiation;
}

void TelnetLines::add_text(std::string_view text) {
  text_.append(text);
  last_ = text.back();
  has_text_ = true;
}

}  // namespace chat
