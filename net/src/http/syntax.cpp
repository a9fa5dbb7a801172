#include "http/syntax.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace troupe::detail {
namespace {

constexpr char ascii_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return ascii_lower(x) == ascii_lower(y); });
}

bool consume_ignoring_case(std::string_view& text, std::string_view prefix) {
  if (!equals_ignoring_case(text.substr(0, prefix.size()), prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool is_http_token(std::string_view text) {
  static constexpr auto allowed = [] {
    std::array<bool, 256> table{};
    for (int code = '!'; code <= '~'; ++code) table[code] = true;
    for (const unsigned char delimiter : std::string_view{"\"(),/:;<=>?@[\\]{}"}) {
      table[delimiter] = false;
    }
    return table;
  }();
  return !text.empty() &&
         std::all_of(text.begin(), text.end(), [](unsigned char byte) { return allowed[byte]; });
}

std::string_view trim_blanks(std::string_view text) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view cut_before(std::string_view& text, char separator) {
  const std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), front.size() + 1));
  return front;
}

std::string percent_decode(std::string_view text, bool is_plus_a_space) {
  std::string decoded;
  decoded.reserve(text.size());
  for (const char *at = text.data(), *end = at + text.size(); at != end; ++at) {
    unsigned char byte = 0;
    if (*at == '%' && end - at > 2 && std::from_chars(at + 1, at + 3, byte, 16).ptr == at + 3) {
      decoded += static_cast<char>(byte);
      at += 2;
    } else {
      decoded += is_plus_a_space && *at == '+' ? ' ' : *at;
    }
  }
  return decoded;
}

}  // namespace troupe::detail
