#pragma once

#include <cstdint>
#include <string_view>

namespace troupe::cluster::wire {

/// One value of a parsed frame. Values lie side by side, each array or map before its items, and
/// refer to the bytes that were parsed. Asking for the wrong kind throws `Unreadable`.
struct Value {
  enum class Kind : std::uint8_t { nil, boolean, natural, negative, real, text, array, map, other };

  [[nodiscard]] bool as_boolean() const;
  [[nodiscard]] std::uint64_t as_natural(std::uint64_t most) const;
  [[nodiscard]] std::int64_t as_integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] double as_real() const;
  /// Of a string or of binary data.
  [[nodiscard]] std::string_view as_text() const;

  /// The first item of an array, or the first key of a map, and the end of them.
  [[nodiscard]] const Value* first(Kind expected) const;
  [[nodiscard]] const Value* next() const { return this + span; }
  /// The value under `name` in a map, or null.
  [[nodiscard]] const Value* find(std::string_view name) const;

  Kind kind = Kind::nil;
  std::uint32_t span = 1;  ///< counts itself and all that it holds
  std::uint64_t bits = 0;  ///< a number, or the count of items or bytes
  const char* bytes = nullptr;
};

/// In a `catch` of `Unreadable`: throws it again, saying which field was being read.
[[noreturn]] void rethrow_in_field(std::string_view field);

}  // namespace troupe::cluster::wire
