#pragma once

// What WebSocket needs of OpenSSL.

#include <string>
#include <string_view>

#include "with_websocket/frames.hpp"

namespace troupe::detail {

FrameMask random_frame_mask();

/// For Sec-WebSocket-Key.
std::string random_websocket_key();
bool is_websocket_key(std::string_view key);

/// For Sec-WebSocket-Accept.
std::string websocket_accept_for(std::string_view key);

}  // namespace troupe::detail
