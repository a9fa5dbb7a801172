#include "troupe/net/http/headers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "http/syntax.hpp"

namespace troupe::net::http {
namespace {

Header cut_header(std::string_view& text) {
  std::string_view line = detail::cut_before(text, '\n');
  const std::string_view name = detail::cut_before(line, ':');
  return {name, line.substr(1, line.size() - 2)};
}

/// Drops the lines up to and including the next one with this name.
std::optional<std::string_view> cut_value(std::string_view& text, std::string_view name) {
  while (!text.empty()) {
    const std::string_view line = detail::cut_before(text, '\n');
    if (line.size() >= name.size() + 3 && line[name.size()] == ':' &&
        detail::equals_ignoring_case(line.substr(0, name.size()), name)) {
      return line.substr(name.size() + 2, line.size() - name.size() - 3);
    }
  }
  return std::nullopt;
}

}  // namespace

Headers::Headers(std::initializer_list<Header> fields) {
  for (const Header& field : fields) add(field.name, field.value);
}

void Headers::add(std::string_view name, std::string_view value) {
  constexpr std::size_t typical_bytes = 200;
  if (!detail::is_http_token(name)) {
    throw std::invalid_argument(fmt::format("{:?} is not a valid header name", name));
  }
  bool has_control = false;
  for (const unsigned char byte : value)
    has_control |= (byte < ' ' && byte != '\t') || byte == 0x7f;
  if (has_control) {
    throw std::invalid_argument(
        fmt::format("the value of the header {} holds a control character", name));
  }
  value = detail::trim_blanks(value);
  // The arguments may be views of this object, which growing it would spoil.
  fmt::memory_buffer line;
  for (const std::string_view part : {name, {": "}, value, {"\r\n"}}) line.append(part);
  if (text_.empty()) text_.reserve(typical_bytes);
  text_.append(line.data(), line.size());
}

void Headers::remove(std::string_view name) {
  Headers kept;
  for (const Header& field : all()) {
    if (!detail::equals_ignoring_case(field.name, name)) kept.add(field.name, field.value);
  }
  *this = std::move(kept);
}

std::optional<std::string_view> Headers::get(std::string_view name) const {
  std::string_view rest = text();
  return cut_value(rest, name);
}

std::vector<std::string_view> Headers::list(std::string_view name) const {
  std::vector<std::string_view> items;
  std::string_view rest = text();
  while (std::optional<std::string_view> value = cut_value(rest, name)) {
    while (!value->empty()) {
      const std::string_view item = detail::trim_blanks(detail::cut_before(*value, ','));
      if (!item.empty()) items.push_back(item);
    }
  }
  return items;
}

bool Headers::has(std::string_view name, std::string_view item) const {
  const std::vector<std::string_view> items = list(name);
  return std::any_of(items.begin(), items.end(), [&](std::string_view listed) {
    return detail::equals_ignoring_case(listed, item);
  });
}

std::vector<Header> Headers::all() const {
  std::vector<Header> fields;
  for (std::string_view rest = text(); !rest.empty();) fields.push_back(cut_header(rest));
  return fields;
}

}  // namespace troupe::net::http
