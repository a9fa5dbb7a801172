#pragma once

#include <deque>
#include <string>
#include <unordered_set>
#include <vector>

#include "actors/history.hpp"
#include "protocol/events.hpp"
#include "protocol/wire.hpp"
#include "troupe/troupe.hpp"

namespace chat {

class Room;
class Session;

/// To every member: what has happened in a room.
struct News {
  troupe::Ref<Room> room;
  Sequence latest = 0;  ///< of the last message in it; 0 if it is a `Presence`
  troupe::Id not_for;
  Encoded event;
};

/// To the sender of a `Post`, after the `News` of it.
struct Posted {
  std::string error;  ///< empty unless it could not be stored, and so was not said
};

/// Where a new member came in: it gets the `News` of every message after `latest`.
struct Seat {
  troupe::Ref<Room> room;
  Sequence latest = 0;
};

struct Enter {
  troupe::Ref<Session> member;
};

/// Answered once the room has heard of this message, or refused if that takes too long.
struct CatchUp {
  Sequence sequence = 0;
};

struct Leave {
  troupe::Ref<Session> member;
};

struct Post {
  troupe::Ref<Session> sender;
  Draft draft;
};

/// Passes what its members say to the history, and what the history has stored to its members. It
/// lives while it has members in this process.
class Room : public troupe::Actor<Room> {
 public:
  Room(std::string name, History history) : name_(std::move(name)), history_(history) {}

  troupe::Task<Seat> on(Enter enter);
  void on(CatchUp catch_up, troupe::Reply<> reply);
  void on(Leave leave);
  void on(const troupe::Stopped& member);
  void on(Post post);
  void on(Stored stored);
  void on(const Appended& outcome);
  void on(const Presence& presence);

 private:
  troupe::Task<> answer_when_heard(Sequence sequence, troupe::Reply<> reply);
  void append_waiting();
  void stop_if_deserted();

  std::string name_;
  History history_;
  bool is_following_ = false;
  Sequence latest_ = 0;
  troupe::Condition latest_changed_;

  troupe::Topic<News> news_;
  std::unordered_set<troupe::Id> members_;

  std::deque<Post> waiting_;                   // for the append that is under way to end
  std::vector<troupe::Ref<Session>> senders_;  // of the drafts in that append
};

using Rooms = troupe::Keyed<Room, std::string>;

}  // namespace chat
