#pragma once

#include <string>
#include <string_view>

#include "protocol/commands.hpp"
#include "protocol/events.hpp"

namespace chat {

/// `text` is one WebSocket message.
Command parse_json(std::string_view text);

std::string to_json(const Event& event);

}  // namespace chat
