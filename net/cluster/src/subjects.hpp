#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace troupe::cluster::detail {

/// `name` as one token of a subject, and as a key: each byte outside `A-Z a-z 0-9 _ -` becomes `=`
/// and two hex digits. Throws `BadName`.
std::string token_of(std::string_view name);

/// Throws `BadName` unless `name`, which is that of a `what`, can be part of a stream's name.
void require_plain_name(std::string_view what, std::string_view name);

/// The token at `index`, counted from zero, or nothing.
std::string_view token_at(std::string_view subject, unsigned index);
/// Zero if that token is not a number.
std::uint64_t number_at(std::string_view subject, unsigned index);

}  // namespace troupe::cluster::detail
