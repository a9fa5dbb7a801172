#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/registry.hpp"
#include "troupe/cluster.hpp"

namespace chat {

TROUPE_MESSAGE(Whisper, from, to, text);
TROUPE_MESSAGE(ListNicks, room);
TROUPE_MESSAGE(ListRooms);
TROUPE_MESSAGE(RoomSize, room, clients);

/// The `Registry` of every node, each of which knows its own clients. A nick is a lease, which says
/// whose client it is. Calls throw `troupe::Error`s.
class Peers {
 public:
  Peers(troupe::cluster::Node node, troupe::Ref<Registry> local)
      : node_(std::move(node)), local_(local) {}

  /// Lets the other nodes ask ours.
  troupe::Task<> open() const { return registry_of(node_.id()).expose(local_); }

  /// Gives nothing if another client has it. A client of a node that has gone has not: this waits
  /// for that lease to end, so that the client can come back here under its own nick.
  troupe::Task<std::optional<troupe::cluster::Lease>> claim(std::string nick) const;

  troupe::Task<std::string> whisper(Whisper whisper) const;
  troupe::Task<std::vector<std::string>> nicks_in(ListNicks list) const;
  troupe::Task<std::vector<RoomSize>> rooms() const;

 private:
  using RemoteRegistry =
      troupe::cluster::Remote<std::string(Whisper), std::vector<std::string>(ListNicks),
                              std::vector<RoomSize>(ListRooms)>;

  RemoteRegistry registry_of(const std::string& node) const { return {node_, "registry-" + node}; }
  troupe::Task<bool> is_answering(std::string node) const;
  template <class Item, class Question>
  troupe::Task<std::vector<Item>> gather(Question question) const;

  troupe::cluster::Node node_;
  troupe::Ref<Registry> local_;
};

}  // namespace chat
