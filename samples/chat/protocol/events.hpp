#pragma once

// What a client can be told, in either protocol.

#include <string>
#include <variant>
#include <vector>

#include "protocol/message.hpp"
#include "troupe/core/id.hpp"

namespace chat {

/// The first event, unless a password is needed: then it follows the right one.
struct Welcome {
  std::string nick;
  std::string room;
};

struct PasswordNeeded {};

struct Renamed {
  std::string nick;
};

/// Live messages go on from `latest`, where `page` ends.
struct Joined {
  std::string room;
  Sequence latest = 0;
  Page page;
};

struct Said {
  std::string room;
  std::vector<Message> messages;
};

struct Recalled {
  std::string room;
  Page page;
};

struct Private {
  std::string from;
  std::string text;
};

struct PrivateSent {
  std::string to;
  std::string text;
};

struct Presence {
  enum class Change { arrived, left, renamed };

  Change change = Change::arrived;
  std::string nick;
  std::string former_nick{};
  troupe::Id client{};  ///< who is not told; empty for a client of another node
};

struct NickList {
  std::string room;
  std::vector<std::string> nicks;
};

struct RoomList {
  std::vector<RoomSize> rooms;
};

struct Notice {
  std::string text;
};

struct Failure {
  std::string text;
  std::string command{};  ///< the JSON type of the command that failed, if there was one
};

using Event = std::variant<Welcome, PasswordNeeded, Renamed, Joined, Said, Recalled, Private,
                           PrivateSent, Presence, NickList, RoomList, Notice, Failure>;

}  // namespace chat
