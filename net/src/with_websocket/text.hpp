#pragma once

#include <cstddef>
#include <string_view>

namespace troupe::detail {

/// How many bytes at the start of `text` are whole, valid characters.
std::size_t valid_utf8_length(std::string_view text);

inline bool is_utf8(std::string_view text) { return valid_utf8_length(text) == text.size(); }

/// Whether further bytes could make one valid character of `start`.
bool could_become_utf8(std::string_view start);

}  // namespace troupe::detail
