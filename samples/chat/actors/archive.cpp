#include "actors/archive.hpp"

#include <utility>

namespace chat {

Archive::Archive(troupe::Blocking<Database> database, std::optional<std::chrono::days> retention)
    : database_(std::move(database)), retention_(retention) {
  if (retention_) every(std::chrono::hours{1}, Prune{}, {.fire_at_once = true});
}

troupe::Task<Sequence> Archive::on(Follow follow) {
  const Page last = co_await on(Read{follow.room, 1});
  followers_[follow.room] = follow.follower;
  co_return last.messages.empty() ? 0 : last.messages.back().sequence;
}

void Archive::on(Append append) {
  // This goes behind the appends that are already waiting for us.
  if (waiting_.empty()) self().send(Commit{});
  waiting_.push_back(std::move(append));
}

troupe::Task<> Archive::on(Commit) {
  std::vector<Follower> rooms;
  rooms.reserve(waiting_.size());
  for (const Append& append : waiting_) rooms.push_back(followers_[append.room]);

  std::string error;
  try {
    auto stored = co_await database_.call(&Database::append, std::exchange(waiting_, {}));
    for (std::size_t i = 0; i < rooms.size(); ++i) rooms[i].send(std::move(stored[i]));
  } catch (const sqlite::Error& failure) {
    error = failure.what();
  }
  writes_.note(error);
  for (const Follower& room : rooms) room.send(Appended{error});
}

troupe::Task<std::string> Archive::on(CheckStorage) {
  if (troupe::now() < next_trial_) co_return writes_.error();
  try {
    co_await database_.call(&Database::try_writing);
    writes_.note({});
  } catch (const sqlite::Error& failure) {
    writes_.note(failure.what());
  }
  next_trial_ = troupe::now() + trial_write_interval;
  co_return writes_.error();
}

troupe::Task<Page> Archive::on(Read read) {
  try {
    co_return co_await database_.call(&Database::read, std::move(read));
  } catch (const sqlite::Error& failure) {
    throw troupe::Refused(fmt::format("the history cannot be read: {}", failure.what()));
  }
}

troupe::Task<> Archive::on(Prune) {
  try {
    // A timer rather than a message, so that a long clear-out does not hold up a shutdown.
    if (co_await database_.call(&Database::prune, *retention_)) after(troupe::Duration{}, Prune{});
  } catch (const sqlite::Error& failure) {
    troupe::log::error("cannot delete old messages: {}", failure.what());
  }
}

}  // namespace chat
