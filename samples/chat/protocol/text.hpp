#pragma once

// The rules for users' text and names, which both protocols share.

#include <string>
#include <string_view>

#include "protocol/commands.hpp"

namespace chat {

/// Without the spaces and tabs around it. No-break spaces, which pasting brings, go too.
std::string_view trimmed(std::string_view text);
/// From the first character that can be seen. `text` is valid UTF-8.
std::string_view visible_part(std::string_view text);
/// Whether it starts with a Latin letter, plain or full-width. `text` is valid UTF-8.
bool starts_with_letter(std::string_view text);
std::string lower_case(std::string_view text);

/// Why `text` may not be passed on to others, or nothing if it may.
std::string fault_in_text(std::string_view text);

/// The command with its names tidied, or `command::Invalid` if it breaks a rule.
Command checked(Command command);

}  // namespace chat
