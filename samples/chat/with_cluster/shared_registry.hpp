#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "with_cluster/peers.hpp"

namespace chat {

/// A `Presence`, for the other nodes.
struct Movement {
  std::string node;
  std::string room;
  Presence::Change change = Presence::Change::arrived;
  std::string nick;
  std::string former_nick;
};
TROUPE_MESSAGE(Movement, node, room, change, nick, former_nick);

/// Refused unless these nicks may speak from this node.
struct Vouch {
  std::vector<std::string> nicks;
};

/// The `Directory` of one node among many. It keeps a lease for each nick, and leaves the rest of
/// what concerns this node alone to a plain `Registry`.
///
/// If the node is frozen or cut off for long, it loses all its leases. It then claims them again,
/// and nobody speaks meanwhile. A client whose nick was taken by then becomes a guest.
class SharedRegistry : public troupe::Actor<SharedRegistry> {
 public:
  SharedRegistry(const troupe::cluster::Node& node, Rooms rooms, std::size_t max_rooms);

  troupe::Task<> on(troupe::Started);
  void on(Arrive arrive, troupe::Reply<std::string> reply);
  void on(Rename rename, troupe::Reply<> reply);
  troupe::Task<> on(Move move);
  void on(Depart depart, troupe::Reply<> reply);
  void on(const troupe::Stopped& client) { on(Depart{client.who}, {}); }
  void on(Whisper whisper, troupe::Reply<std::string> reply);
  void on(ListNicks list, troupe::Reply<std::vector<std::string>> reply);
  void on(ListRooms, troupe::Reply<std::vector<RoomSize>> reply);
  void on(const Movement& movement);
  void on(Vouch vouch, troupe::Reply<> reply);

 private:
  using Lease = troupe::cluster::Lease;

  struct Entry {
    Client client;
    std::string nick{};
    std::string room{};
    Lease lease{};
  };

  template <class T>
  void answer(troupe::Reply<T> reply, troupe::Task<T> work);
  troupe::Task<std::string> name_as_guest(troupe::Id client);
  troupe::Task<bool> try_to_name(troupe::Id client, std::string nick);
  troupe::Task<> rename(Rename request);
  static troupe::Task<> give_up(Lease lease);
  troupe::Task<std::string> pass_on(Whisper whisper) const;
  troupe::Task<> check(Vouch vouch) const;
  troupe::Task<> keep_leases();
  troupe::Task<> claim_again(troupe::Id client);
  Entry& entry_of(troupe::Id client);
  void leave_room(Entry& entry);
  void announce(const Entry& entry, Presence::Change change, std::string former_nick = {}) const;
  bool is_small(const std::string& room) const;

  troupe::cluster::Node node_;
  Rooms rooms_;
  troupe::Ref<Registry> local_;
  Peers peers_;
  troupe::cluster::Topic<Movement> movements_;
  Lease standing_;  // held while all the nicks are
  std::unordered_map<troupe::Id, Entry> clients_;
  std::unordered_map<std::string, std::size_t> room_sizes_;
  std::unordered_set<std::string> forfeited_;  // in lower case
  std::mt19937 random_{std::random_device{}()};
};

}  // namespace chat
