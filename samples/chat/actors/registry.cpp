#include "actors/registry.hpp"

#include <utility>

#include "protocol/text.hpp"

namespace chat {

std::string Registry::on(Arrive arrive) {
  on(Depart{arrive.client.id()});  // if it is trying again
  std::string nick = fmt::format("guest-{}", ++guests_);
  clients_[arrive.client.id()] = {arrive.client, nick};
  by_nick_[nick] = arrive.client.id();
  watch(arrive.client);
  return nick;
}

void Registry::on(Rename rename) {
  Entry& entry = entry_of(rename.client);
  const auto [owner, is_new] = by_nick_.try_emplace(lower_case(rename.nick), rename.client);
  if (owner->second != rename.client) {
    throw troupe::Refused(fmt::format("the nick {} is taken", rename.nick));
  }
  if (is_new) by_nick_.erase(lower_case(entry.nick));
  if (entry.nick == rename.nick) return;
  std::string former = std::exchange(entry.nick, std::move(rename.nick));
  announce(entry, Presence::Change::renamed, std::move(former));
}

void Registry::on(Move move) {
  Entry& entry = entry_of(move.client);
  // The lobby always counts and always opens, since newcomers have nowhere else to go.
  if (move.room != lobby && !by_room_.contains(move.room)) {
    const bool frees_one =
        !entry.room.empty() && entry.room != lobby && by_room_.at(entry.room).size() == 1;
    if (!frees_one && by_room_.size() + (by_room_.contains(lobby) ? 0 : 1) >= max_rooms_) {
      throw troupe::Refused(fmt::format("too many rooms are open: the limit is {}", max_rooms_));
    }
  }
  leave_room(entry);
  entry.room = std::move(move.room);
  by_room_[entry.room].insert(move.client);
  announce(entry, Presence::Change::arrived);
}

void Registry::on(Depart depart) {
  const auto found = clients_.find(depart.client);
  if (found == clients_.end()) return;
  leave_room(found->second);
  by_nick_.erase(lower_case(found->second.nick));
  clients_.erase(found);
}

std::string Registry::on(Whisper whisper) const {
  const auto found = by_nick_.find(lower_case(whisper.to));
  if (found == by_nick_.end()) {
    throw troupe::Refused(fmt::format("nobody here has the nick {}", whisper.to));
  }
  const Entry& receiver = clients_.at(found->second);
  receiver.client.send(Private{std::move(whisper.from), std::move(whisper.text)});
  return receiver.nick;
}

std::vector<std::string> Registry::on(const ListNicks& list) const {
  std::vector<std::string> nicks;
  if (const auto room = by_room_.find(list.room); room != by_room_.end()) {
    for (const troupe::Id client : room->second) nicks.push_back(clients_.at(client).nick);
  }
  return nicks;
}

std::vector<RoomSize> Registry::on(ListRooms) const {
  std::vector<RoomSize> sizes;
  sizes.reserve(by_room_.size());
  for (const auto& [room, clients] : by_room_) sizes.push_back({room, clients.size()});
  return sizes;
}

// A request that came by way of another actor may arrive after the news of its client's end.
Registry::Entry& Registry::entry_of(troupe::Id client) {
  const auto found = clients_.find(client);
  if (found == clients_.end()) throw troupe::Refused("the client has gone");
  return found->second;
}

void Registry::leave_room(Entry& entry) {
  if (entry.room.empty()) return;
  announce(entry, Presence::Change::left);
  const auto room = by_room_.find(entry.room);
  room->second.erase(entry.client.id());
  if (room->second.empty()) by_room_.erase(room);
}

void Registry::announce(const Entry& entry, Presence::Change change,
                        std::string former_nick) const {
  const auto room = by_room_.find(entry.room);
  if (room == by_room_.end() || room->second.size() == 1) return;
  if (room->second.size() > max_announced_room) return;
  rooms_[entry.room].send(Presence{change, entry.nick, std::move(former_nick), entry.client.id()});
}

}  // namespace chat
