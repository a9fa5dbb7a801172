#pragma once

// What the chat needs of whatever stores messages and puts them in order. On one machine that is
// the `Archive`.

#include <chrono>
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "protocol/message.hpp"
#include "troupe/troupe.hpp"

namespace chat {

/// To a room's follower: its next messages, at least one, wherever they were said. They are stored.
struct Stored {
  std::vector<Message> messages;
};

/// To a room's follower: the outcome of its `Append`. It comes after those messages' `Stored`.
struct Appended {
  std::string error;  ///< empty if all went well
};

/// Answered with the sequence number of the room's last message, or 0. The follower then gets every
/// later one, once and in order. A room has one follower in each process.
struct Follow {
  std::string room;
  troupe::Recipient<Stored, Appended> follower;
};

struct Unfollow {
  std::string room;
};

struct Draft {
  std::string nick;
  std::string text;
};

/// From a room's follower, which waits for `Appended` before it sends another or unfollows.
struct Append {
  std::string room;
  std::vector<Draft> drafts;
};

/// Answered with the last `count` messages between `after` and `before`, both left out.
struct Read {
  std::string room;
  std::size_t count = 0;
  Sequence after = 0;
  Sequence before = std::numeric_limits<Sequence>::max();
};

/// Answered with why messages cannot be stored at present, or with nothing if they can.
struct CheckStorage {};

/// Anyone may ask for /healthz, so a trial write answers for this long.
inline constexpr std::chrono::seconds trial_write_interval{1};

/// An ask that cannot be served fails with `troupe::Refused`, in words that suit a client.
using History =
    troupe::Recipient<Sequence(Follow), Unfollow, Append, Page(Read), std::string(CheckStorage)>;

}  // namespace chat
