#pragma once

#include <filesystem>
#include <optional>

#include "storage/sqlite.hpp"

namespace chat {

/// The open database of a data folder, in the format of this release. One process has it at a time.
struct HistoryFile {
  /// Makes the folder and the file if need be; with an empty path, a database in memory. If the
  /// file is newer, damaged, locked or not ours, it throws an error that says so, and changes
  /// nothing.
  static HistoryFile open(const std::filesystem::path& folder);

  std::optional<sqlite::Connection> lock;
  sqlite::Connection connection;
};

}  // namespace chat
