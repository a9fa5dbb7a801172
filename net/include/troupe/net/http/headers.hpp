#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::net::http {

struct Header {
  std::string_view name;
  std::string_view value;
};

/// Header fields, in order. Names match whatever their case. Views last until the next change.
class Headers {
 public:
  Headers() = default;
  Headers(std::initializer_list<Header> fields);

  /// Throws std::invalid_argument if the name is not a token or the value holds a control
  /// character, so no value can start another header.
  void add(std::string_view name, std::string_view value);
  void remove(std::string_view name);

  /// The first with this name.
  std::optional<std::string_view> get(std::string_view name) const;
  /// The comma-separated items of all fields with this name.
  std::vector<std::string_view> list(std::string_view name) const;
  /// Whether `item` is in `list(name)`, whatever its case.
  bool has(std::string_view name, std::string_view item) const;
  std::vector<Header> all() const;

  /// As on the wire: `Name: value` and CRLF for each.
  std::string_view text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace troupe::net::http
