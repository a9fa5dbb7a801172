#pragma once

// What a client can ask for, in either protocol.

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "protocol/limits.hpp"
#include "protocol/message.hpp"

namespace chat {
namespace command {

struct Say {
  std::string text;
};

struct Nick {
  std::string nick;
};

/// The answer brings up to `count` of the latest messages that follow `after`.
struct Join {
  std::string room;
  std::size_t count = 0;
  Sequence after = 0;
};

struct Msg {
  std::string to;
  std::string text;
};

struct History {
  std::size_t count = default_history;
  std::optional<Sequence> before{};
};

struct Password {
  std::string password;
};

struct Who {};
struct Rooms {};
struct Help {};

struct Quit {
  bool is_silent = false;  ///< at the end of input
};

/// Input that made no sense. It waits its turn like a command, so that answers stay in order.
struct Invalid {
  std::string reason;
};

}  // namespace command

using Command = std::variant<command::Say, command::Nick, command::Join, command::Msg,
                             command::History, command::Password, command::Who, command::Rooms,
                             command::Help, command::Quit, command::Invalid>;

/// Its "type" in JSON.
inline std::string_view name_of(const Command& command) {
  constexpr std::array<std::string_view, std::variant_size_v<Command>> names{
      "say", "nick", "join", "msg", "history", "password", "who", "rooms", "help", "quit", ""};
  return names.at(command.index());
}

}  // namespace chat
