#pragma once

#include <chrono>
#include <cstddef>

namespace chat {

inline constexpr std::size_t max_line_bytes = 4096;
inline constexpr std::size_t max_name_length = 32;
/// Of one WebSocket message. It is generous, so that a long paste gets an error, not a hang-up.
inline constexpr std::size_t max_json_bytes = 64 * max_line_bytes;
/// Of a telnet subnegotiation, between its first two bytes and its last.
inline constexpr std::size_t max_subnegotiation_bytes = 256;

inline constexpr std::size_t default_history = 20;
inline constexpr std::size_t max_history = 1000;

/// How long one actor waits for the answer of another, which may be waiting for a slow disk.
inline constexpr std::chrono::seconds patience{30};

/// Larger rooms are not told of arrivals and departures.
inline constexpr std::size_t max_announced_room = 50;

}  // namespace chat
