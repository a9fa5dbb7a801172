#pragma once

// What the chat needs of whatever knows who is where. On one machine that is the `Registry`. Names
// have been checked before they get here, and rooms are in lower case.

#include <string>
#include <vector>

#include "protocol/events.hpp"
#include "troupe/troupe.hpp"

namespace chat {

/// Someone on another node took the client's nick while this one was cut off.
struct NickLost {
  std::string guest_nick;
};

using Client = troupe::Recipient<Private, NickLost>;

/// Answered with a guest's nick. The client is known until it sends `Depart`, or ends.
struct Arrive {
  Client client;
};

/// Refused if another client has that nick, in any letter case.
struct Rename {
  troupe::Id client;
  std::string nick;
};

/// Refused if that would make too many rooms.
struct Move {
  troupe::Id client;
  std::string room;
};

/// Answered once the nick is free.
struct Depart {
  troupe::Id client;
};

/// Sends a `Private`. Answered with the receiver's nick as its owner spells it, or refused.
struct Whisper {
  std::string from;
  std::string to;
  std::string text;
};

/// Answered with the nicks in a room, in any order.
struct ListNicks {
  std::string room;
};

/// Answered with the rooms that have anyone in them, by name.
struct ListRooms {};

/// Besides answering, it sends a `Presence` to each small room that a client enters, leaves or is
/// renamed in.
using Directory = troupe::Recipient<std::string(Arrive), void(Rename), void(Move), void(Depart),
                                    std::string(Whisper), std::vector<std::string>(ListNicks),
                                    std::vector<RoomSize>(ListRooms)>;

}  // namespace chat
