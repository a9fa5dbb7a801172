#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace chat {

/// Where clients start.
inline constexpr const char* lobby = "lobby";

/// A message's place in its room. It only grows, though not always by one, and is never 0.
using Sequence = std::int64_t;
using Time = std::chrono::sys_time<std::chrono::milliseconds>;

/// Something said in a room, once it has been stored.
struct Message {
  Sequence sequence = 0;
  Time time{};
  std::string nick;
  std::string text;
};

/// A run of one room's messages, oldest first.
struct Page {
  std::vector<Message> messages;
  bool has_more = false;  ///< older ones matched too
};

struct RoomSize {
  std::string room;
  std::size_t clients = 0;
};

}  // namespace chat
