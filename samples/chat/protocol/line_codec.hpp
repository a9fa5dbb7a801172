#pragma once

#include <string>
#include <string_view>

#include "protocol/commands.hpp"
#include "protocol/events.hpp"

namespace chat {

/// `line` has no ending, and is not blank.
Command parse_line(std::string_view line);

/// One or more lines, each with its ending.
std::string to_lines(const Event& event);

}  // namespace chat
