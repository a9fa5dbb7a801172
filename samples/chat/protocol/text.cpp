#include "protocol/text.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <utility>

namespace chat {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || is_upper(c) || is_digit(c) || c == '_' || c == '-';
}

bool is_control(char32_t c) { return (c < 0x20 && c != '\t') || (c >= 0x7f && c < 0xa0); }

/// Unicode's spaces, and the characters that it says are not drawn (Default_Ignorable_Code_Point).
bool is_invisible(char32_t c) {
  constexpr std::pair<char32_t, char32_t> ranges[] = {
      {'\t', '\t'},       {' ', ' '},        {0xa0, 0xa0},     {0xad, 0xad},     {0x34f, 0x34f},
      {0x61c, 0x61c},     {0x115f, 0x1160},  {0x1680, 0x1680}, {0x17b4, 0x17b5}, {0x180b, 0x180f},
      {0x2000, 0x200f},   {0x2028, 0x202f},  {0x205f, 0x206f}, {0x3000, 0x3000}, {0x3164, 0x3164},
      {0xfe00, 0xfe0f},   {0xfeff, 0xfeff},  {0xffa0, 0xffa0}, {0xfff0, 0xfff8}, {0x1bca0, 0x1bca3},
      {0x1d173, 0x1d17a}, {0xe0000, 0xe0fff}};
  return std::ranges::any_of(ranges,
                             [c](auto range) { return c >= range.first && c <= range.second; });
}

bool is_guest(std::string_view nick) {
  return nick.starts_with("guest-") && nick.size() > 6 &&
         std::ranges::all_of(nick.substr(6), is_digit);
}

std::string tidy_name(std::string& name, std::string_view kind) {
  name = std::string{trimmed(name)};
  if (!name.empty() && name.size() <= max_name_length &&
      std::ranges::all_of(name, is_name_character)) {
    return {};
  }
  return fmt::format("a {} is 1 to {} of A-Z a-z 0-9 _ -", kind, max_name_length);
}

std::string fault_in_words(std::string_view text) {
  return trimmed(text).empty() ? "there is no text to send" : fault_in_text(text);
}

// Each of these tidies a command, and returns what is wrong with it.

std::string tidy(command::Say& say) { return fault_in_words(say.text); }

std::string tidy(command::Nick& nick) {
  std::string fault = tidy_name(nick.nick, "nick");
  return is_guest(lower_case(nick.nick)) ? "nicks of the form guest-N are reserved" : fault;
}

std::string tidy(command::Join& join) {
  join.room = lower_case(join.room);
  std::string fault = tidy_name(join.room, "room name");
  return join.room == "private" ? "the room name private is reserved" : fault;
}

std::string tidy(command::Msg& msg) {
  std::string fault = tidy_name(msg.to, "nick");
  return fault.empty() ? fault_in_words(msg.text) : fault;
}

std::string tidy(command::History& history) {
  history.count = std::min(history.count, max_history);
  return {};
}

std::string tidy(command::Password& password) {
  password.password = std::string{trimmed(password.password)};
  return {};
}

std::string tidy(auto&) { return {}; }

}  // namespace

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\xc2\xa0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string_view visible_part(std::string_view text) {
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    if (!is_invisible(utf8::unchecked::next(next))) return {start, text.end()};
  }
  return {};
}

bool starts_with_letter(std::string_view text) {
  if (text.empty()) return false;
  const char32_t c = utf8::unchecked::peek_next(text.begin());
  return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= 0xff21 && c <= 0xff3a) ||
         (c >= 0xff41 && c <= 0xff5a);
}

std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) {
    if (is_upper(c)) c += 'a' - 'A';
  }
  return lower;
}

std::string fault_in_text(std::string_view text) {
  if (text.size() > max_line_bytes) {
    return fmt::format("the text is too long: the limit is {} bytes", max_line_bytes);
  }
  if (!utf8::is_valid(text.begin(), text.end())) return "the text is not valid UTF-8";
  for (auto next = text.begin(); next != text.end();) {
    const std::uint32_t c = utf8::unchecked::next(next);
    if (is_control(c)) return fmt::format("the text holds the control character U+{:04X}", c);
  }
  return {};
}

Command checked(Command command) {
  std::string fault = std::visit([](auto& which) { return tidy(which); }, command);
  if (fault.empty()) return command;
  return command::Invalid{std::move(fault)};
}

}  // namespace chat
