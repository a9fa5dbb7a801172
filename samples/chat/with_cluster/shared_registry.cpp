#include "with_cluster/shared_registry.hpp"

#include <utility>

#include "protocol/limits.hpp"

namespace chat {
namespace {

template <class T>
troupe::Task<> answer_with(troupe::Reply<T> reply, troupe::Task<T> work) {
  try {
    if constexpr (std::is_void_v<T>) {
      co_await work;
      reply.send();
    } else {
      reply.send(co_await work);
    }
  } catch (const troupe::Error& error) {
    reply.fail(troupe::Refused(error.what()));
  }
}

}  // namespace

SharedRegistry::SharedRegistry(const troupe::cluster::Node& node, Rooms rooms,
                               std::size_t max_rooms)
    : node_(node),
      rooms_(std::move(rooms)),
      local_(troupe::spawn<Registry>(rooms_, max_rooms)),
      peers_(node, local_),
      movements_(node, "movements") {}

troupe::Task<> SharedRegistry::on(troupe::Started) {
  co_await peers_.open();
  co_await movements_.subscribe(self());
  standing_ = co_await troupe::cluster::claim(node_, "node-" + node_.id());
  start(keep_leases());
}

// What needs NATS runs as a task, so that one client's wait is no other's.
template <class T>
void SharedRegistry::answer(troupe::Reply<T> reply, troupe::Task<T> work) {
  start(answer_with(std::move(reply), std::move(work)));
}

void SharedRegistry::on(Arrive arrive, troupe::Reply<std::string> reply) {
  clients_[arrive.client.id()].client = arrive.client;
  watch(arrive.client);
  local_.send(arrive);
  answer(std::move(reply), name_as_guest(arrive.client.id()));
}

void SharedRegistry::on(Rename request, troupe::Reply<> reply) {
  answer(std::move(reply), rename(std::move(request)));
}

troupe::Task<> SharedRegistry::on(Move move) {
  co_await local_.ask(move, patience);
  Entry& entry = clients_.at(move.client);
  leave_room(entry);
  entry.room = std::move(move.room);
  ++room_sizes_[entry.room];
  announce(entry, Presence::Change::arrived);
}

void SharedRegistry::on(Depart depart, troupe::Reply<> reply) {
  auto gone = clients_.extract(depart.client);
  if (!gone) return reply.send();
  local_.send(depart);
  leave_room(gone.mapped());
  answer(std::move(reply), give_up(std::move(gone.mapped().lease)));
}

void SharedRegistry::on(Whisper whisper, troupe::Reply<std::string> reply) {
  answer(std::move(reply), pass_on(std::move(whisper)));
}

troupe::Task<std::string> SharedRegistry::pass_on(Whisper whisper) const {
  Vouch vouch{{whisper.from}};
  co_await check(std::move(vouch));
  co_return co_await peers_.whisper(std::move(whisper));
}

void SharedRegistry::on(ListNicks list, troupe::Reply<std::vector<std::string>> reply) {
  answer(std::move(reply), peers_.nicks_in(std::move(list)));
}

void SharedRegistry::on(ListRooms, troupe::Reply<std::vector<RoomSize>> reply) {
  answer(std::move(reply), peers_.rooms());
}

void SharedRegistry::on(const Movement& movement) {
  if (movement.node == node_.id() || !is_small(movement.room)) return;
  rooms_[movement.room].send(Presence{movement.change, movement.nick, movement.former_nick});
}

void SharedRegistry::on(Vouch vouch, troupe::Reply<> reply) {
  answer(std::move(reply), check(std::move(vouch)));
}

void SharedRegistry::leave_room(Entry& entry) {
  if (entry.room.empty()) return;
  announce(entry, Presence::Change::left);
  if (--room_sizes_[entry.room] == 0) room_sizes_.erase(entry.room);
}

void SharedRegistry::announce(const Entry& entry, Presence::Change change,
                              std::string former_nick) const {
  if (!is_small(entry.room)) return;
  movements_.publish({node_.id(), entry.room, change, entry.nick, std::move(former_nick)});
}

bool SharedRegistry::is_small(const std::string& room) const {
  const auto size = room_sizes_.find(room);
  return size != room_sizes_.end() && size->second <= max_announced_room;
}

}  // namespace chat
