#include "subjects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "troupe/cluster/errors.hpp"

namespace troupe::cluster::detail {
namespace {

constexpr std::size_t max_name_bytes = 255;
constexpr std::size_t max_plain_name_bytes = 32;

bool is_plain(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-'; }

}  // namespace

std::string token_of(std::string_view name) {
  if (name.empty() || name.size() > max_name_bytes) {
    throw BadName(fmt::format("a name takes 1 to {} bytes, not {}", max_name_bytes, name.size()));
  }
  std::string token;
  for (const char c : name) {
    if (is_plain(c) || (c >= 'A' && c <= 'Z') || c == '_') {
      token += c;
    } else {
      token += fmt::format("={:02X}", static_cast<unsigned char>(c));
    }
  }
  return token;
}

void require_plain_name(std::string_view what, std::string_view name) {
  const bool fits = !name.empty() && name.size() <= max_plain_name_bytes;
  if (fits && std::ranges::all_of(name, is_plain)) return;
  throw BadName(fmt::format("the name of a {} is 1 to {} of a-z, 0-9 and -, which '{}' is not",
                            what, max_plain_name_bytes, name.substr(0, 64)));
}

std::string_view token_at(std::string_view subject, unsigned index) {
  for (; index > 0; --index) {
    const std::size_t dot = subject.find('.');
    if (dot == std::string_view::npos) return {};
    subject.remove_prefix(dot + 1);
  }
  return subject.substr(0, subject.find('.'));
}

std::uint64_t number_at(std::string_view subject, unsigned index) {
  const std::string_view token = token_at(subject, index);
  std::uint64_t number = 0;
  std::from_chars(token.data(), token.data() + token.size(), number);
  return number;
}

}  // namespace troupe::cluster::detail
