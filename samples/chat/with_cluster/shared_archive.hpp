#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "actors/history.hpp"
#include "actors/write_status.hpp"
#include "with_cluster/ledger.hpp"

namespace chat {

class SharedRegistry;

/// The `History` of one node among many. Rooms hear only what comes back from the stream, their own
/// lines included, so a message is stored before it is seen, and in one order everywhere. Each
/// request is a task of its own: no room waits for another.
class SharedArchive : public troupe::Actor<SharedArchive> {
 public:
  /// It comes first. The registry needs the rooms, which need this actor, so it is made later.
  struct Introduce {
    troupe::Ref<SharedRegistry> registry;
  };

  explicit SharedArchive(Ledger ledger) : ledger_(std::move(ledger)) {}

  void on(Introduce introduce) { registry_ = introduce.registry; }
  void on(Follow follow, troupe::Reply<Sequence> reply);
  void on(const Unfollow& unfollow);
  void on(Append append) { start(store(std::move(append))); }
  void on(Read read, troupe::Reply<Page> reply) {
    start(look_up(std::move(read), std::move(reply)));
  }
  void on(CheckStorage, troupe::Reply<std::string> reply);

 private:
  struct Feed {
    troupe::Recipient<Stored, Appended> room;
    troupe::TaskHandle task{};
    std::uint64_t heard = 0;                 // the last entry that the room has been sent
    std::optional<std::uint64_t> awaited{};  // the entry of its append, if that is yet to come
  };

  troupe::Task<> relay(std::string room, troupe::Reply<Sequence> reply);
  troupe::Task<> store(Append append);
  troupe::Task<> try_writing(troupe::Reply<std::string> reply);
  troupe::Task<> look_up(Read read, troupe::Reply<Page> reply) const;
  troupe::Task<Page> page_for(Read read) const;
  static void confirm_if_heard(Feed& feed);

  Ledger ledger_;
  troupe::Ref<SharedRegistry> registry_;
  std::unordered_map<std::string, Feed> feeds_;
  WriteStatus writes_;  // a failure counts only if JetStream is to blame
  troupe::Instant next_trial_{};
};

}  // namespace chat
