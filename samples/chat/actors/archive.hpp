#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "actors/history.hpp"
#include "actors/write_status.hpp"
#include "storage/database.hpp"
#include "troupe/troupe.hpp"

namespace chat {

/// The `History` of one machine, in SQLite. Appends that arrive during one commit share the next,
/// so the disk is synced once for all of them.
class Archive : public troupe::Actor<Archive> {
 public:
  struct Commit {};
  struct Prune {};

  Archive(troupe::Blocking<Database> database, std::optional<std::chrono::days> retention);

  troupe::Task<Sequence> on(Follow follow);
  void on(const Unfollow& unfollow) { followers_.erase(unfollow.room); }
  void on(Append append);
  troupe::Task<> on(Commit);
  troupe::Task<Page> on(Read read);
  troupe::Task<std::string> on(CheckStorage);
  troupe::Task<> on(Prune);

 private:
  using Follower = troupe::Recipient<Stored, Appended>;

  troupe::Blocking<Database> database_;
  std::optional<std::chrono::days> retention_;
  std::unordered_map<std::string, Follower> followers_;
  std::vector<Append> waiting_;
  WriteStatus writes_;
  troupe::Instant next_trial_{};
};

}  // namespace chat
