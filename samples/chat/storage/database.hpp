#pragma once

#include <chrono>
#include <filesystem>
#include <vector>

#include "actors/history.hpp"
#include "storage/history_file.hpp"

namespace chat {

/// The messages in SQLite. Every call blocks, so it lives on the pool. Errors are `sqlite::Error`.
class Database {
 public:
  explicit Database(const std::filesystem::path& folder);

  /// Stores all of them or none, and returns the messages of each once they are on disk.
  std::vector<Stored> append(std::vector<Append> appends);

  /// Writes more to the disk than one message takes, and leaves the history as it was.
  void try_writing();

  Page read(const Read& query);

  /// Deletes some of the messages that are older than `age`, and says whether more may be left.
  bool prune(std::chrono::days age);

 private:
  HistoryFile file_;
  sqlite::Statement insert_;
  sqlite::Statement select_;
  sqlite::Statement delete_;
};

}  // namespace chat
