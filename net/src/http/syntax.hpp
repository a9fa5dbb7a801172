#pragma once

// The small pieces of HTTP's grammar. None depends on the locale.

#include <string>
#include <string_view>

namespace troupe::detail {

bool equals_ignoring_case(std::string_view a, std::string_view b);
/// Removes `prefix`, in any case, if `text` starts with it.
bool consume_ignoring_case(std::string_view& text, std::string_view prefix);
bool is_http_token(std::string_view text);
std::string_view trim_blanks(std::string_view text);

/// Removes and returns what comes before `separator`, or everything, and drops the separator.
std::string_view cut_before(std::string_view& text, char separator);

/// A `%` that starts no escape stands for itself, as in browsers.
std::string percent_decode(std::string_view text, bool is_plus_a_space = false);

}  // namespace troupe::detail
