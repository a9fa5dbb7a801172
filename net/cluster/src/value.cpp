#include "troupe/cluster/wire/value.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>

#include "troupe/cluster/errors.hpp"

namespace troupe::cluster::wire {
namespace {

std::string_view name_of(Value::Kind kind) {
  constexpr std::array names{"nil",      "a boolean", "an integer", "an integer",  "a float",
                             "a string", "an array",  "a map",      "an extension"};
  return names[static_cast<std::size_t>(kind)];
}

void require(const Value& value, Value::Kind expected) {
  if (value.kind == expected) return;
  throw Unreadable(fmt::format("expected {}, not {}", name_of(expected), name_of(value.kind)));
}

// Languages with one type of number write large integers as floats.
Value as_whole_number(const Value& value) {
  using Kind = Value::Kind;
  if (value.kind == Kind::real) {
    const double real = value.as_real();
    if (std::abs(real) <= 0x1p53 && real == std::trunc(real)) {
      const auto whole = static_cast<std::int64_t>(real);
      return {whole < 0 ? Kind::negative : Kind::natural, 1, static_cast<std::uint64_t>(whole)};
    }
  }
  if (value.kind != Kind::negative) require(value, Kind::natural);
  return value;
}

[[noreturn]] void throw_out_of_range(std::int64_t least, std::uint64_t most) {
  throw Unreadable(fmt::format("expected an integer from {} to {}", least, most));
}

}  // namespace

bool Value::as_boolean() const {
  require(*this, Kind::boolean);
  return bits != 0;
}

std::uint64_t Value::as_natural(std::uint64_t most) const {
  const Value whole = as_whole_number(*this);
  if (whole.kind == Kind::negative || whole.bits > most) throw_out_of_range(0, most);
  return whole.bits;
}

std::int64_t Value::as_integer(std::int64_t least, std::int64_t most) const {
  const Value whole = as_whole_number(*this);
  const auto number = static_cast<std::int64_t>(whole.bits);
  if ((number < 0) != (whole.kind == Kind::negative) || number < least || number > most) {
    throw_out_of_range(least, static_cast<std::uint64_t>(most));
  }
  return number;
}

double Value::as_real() const {
  if (kind == Kind::natural) return static_cast<double>(bits);
  if (kind == Kind::negative) return static_cast<double>(static_cast<std::int64_t>(bits));
  require(*this, Kind::real);
  return std::bit_cast<double>(bits);
}

std::string_view Value::as_text() const {
  require(*this, Kind::text);
  return {bytes, static_cast<std::size_t>(bits)};
}

const Value* Value::first(Kind expected) const {
  require(*this, expected);
  return this + 1;
}

const Value* Value::find(std::string_view name) const {
  for (const Value* key = first(Kind::map); key != next(); key = key->next()->next()) {
    if (key->kind == Kind::text && key->as_text() == name) return key->next();
  }
  return nullptr;
}

void rethrow_in_field(std::string_view field) {
  throw Unreadable(fmt::format("{}: {}", field, describe(std::current_exception())));
}

}  // namespace troupe::cluster::wire
