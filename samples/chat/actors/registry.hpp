#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "actors/directory.hpp"
#include "actors/room.hpp"
#include "troupe/troupe.hpp"

namespace chat {

/// The `Directory` of one machine. It handles one message at a time, and that is all it takes to
/// keep nicks unique across shards.
class Registry : public troupe::Actor<Registry> {
 public:
  Registry(Rooms rooms, std::size_t max_rooms) : rooms_(std::move(rooms)), max_rooms_(max_rooms) {}

  std::string on(Arrive arrive);
  void on(Rename rename);
  void on(Move move);
  void on(Depart depart);
  void on(const troupe::Stopped& client) { on(Depart{client.who}); }
  std::string on(Whisper whisper) const;
  std::vector<std::string> on(const ListNicks& list) const;
  std::vector<RoomSize> on(ListRooms) const;

 private:
  struct Entry {
    Client client;
    std::string nick;
    std::string room;
  };

  Entry& entry_of(troupe::Id client);
  void leave_room(Entry& entry);
  void announce(const Entry& entry, Presence::Change change, std::string former_nick = {}) const;

  Rooms rooms_;
  std::size_t max_rooms_;
  std::uint64_t guests_ = 0;
  std::unordered_map<troupe::Id, Entry> clients_;
  std::unordered_map<std::string, troupe::Id> by_nick_;  // in lower case
  std::map<std::string, std::unordered_set<troupe::Id>> by_room_;
};

}  // namespace chat
