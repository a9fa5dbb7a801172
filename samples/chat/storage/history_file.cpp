#include "storage/history_file.hpp"

#include <fmt/format.h>

#include <array>
#include <string>

#include "troupe/core/log.hpp"

namespace chat {
namespace {

namespace fs = std::filesystem;

/// "Trch", which tells our files from other SQLite databases.
constexpr std::int64_t application_id = 0x54726368;

/// Entry N takes a database from version N to N + 1. Add to the end, and never change one.
constexpr std::array migrations{R"(
  CREATE TABLE messages (
    seq  INTEGER PRIMARY KEY AUTOINCREMENT,
    room TEXT    NOT NULL,
    time INTEGER NOT NULL,
    nick TEXT    NOT NULL,
    text TEXT    NOT NULL
  );
  CREATE INDEX messages_by_room ON messages (room, seq);
)"};

/// Only reads.
std::size_t checked_version(sqlite::Connection& database) {
  const std::size_t version = std::stoul(database.value_of("PRAGMA user_version"));
  if (version > migrations.size()) {
    throw sqlite::Error(fmt::format(
        "it has format version {}, from a newer troupe-chat; this one reads up to version {}",
        version, migrations.size()));
  }
  const bool is_new =
      version == 0 && database.value_of("SELECT count(*) FROM sqlite_master") == "0";
  if (!is_new && std::stoll(database.value_of("PRAGMA application_id")) != application_id) {
    throw sqlite::Error("it is some other program's database");
  }
  if (const std::string verdict = database.value_of("PRAGMA quick_check(1)"); verdict != "ok") {
    throw sqlite::Error(fmt::format("it is damaged ({}); restore a backup, or move it away",
                                    verdict.substr(verdict.rfind('\n') + 1)));
  }
  return version;
}

void migrate(sqlite::Connection& database, std::size_t version) {
  // With nothing to do, this still proves that no other program holds the database.
  database.transaction([&] {
    for (; version < migrations.size(); ++version) {
      database.execute(fmt::format("{}; PRAGMA user_version = {}; PRAGMA application_id = {}",
                                   migrations[version], version + 1, application_id));
    }
  });
}

/// A lock on the history itself would keep backups out, so a second, empty database bears it. The
/// system lifts it however the process ends.
sqlite::Connection lock_folder(const fs::path& folder) {
  sqlite::Connection lock{(folder / "lock").string()};
  try {
    lock.execute("PRAGMA busy_timeout = 1000; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  } catch (const sqlite::Error& error) {
    throw sqlite::Error(fmt::format("{}; is another troupe-chat using this folder?", error.what()));
  }
  return lock;
}

HistoryFile open_on_disk(const fs::path& folder, const fs::path& path) {
  if (fs::create_directories(folder)) fs::permissions(folder, fs::perms::owner_all);
  HistoryFile file{lock_folder(folder), sqlite::Connection{path.string()}};
  sqlite::Connection& database = file.connection;
  database.checkpoint_on_close(!fs::exists(path.string() + "-wal"));
  database.execute("PRAGMA busy_timeout = 2000");
  constexpr std::uintmax_t megabyte = 1'000'000;
  if (const std::uintmax_t size = fs::file_size(path) / megabyte; size > 100) {
    troupe::log::info("checking {} MB of history before starting", size);
  }
  migrate(database, checked_version(database));
  database.checkpoint_on_close(true);
  database.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  database.execute("PRAGMA journal_size_limit = 16777216");
  return file;
}

}  // namespace

HistoryFile HistoryFile::open(const fs::path& folder) {
  if (folder.empty()) {
    HistoryFile file{{}, sqlite::Connection{":memory:"}};
    migrate(file.connection, 0);
    return file;
  }
  const fs::path path = fs::absolute(folder) / "history.sqlite3";
  try {
    return open_on_disk(path.parent_path(), path);
  } catch (const fs::filesystem_error& error) {
    throw sqlite::Error(fmt::format("cannot write to the data folder {}: {}", folder.string(),
                                    error.code().message()));
  } catch (const sqlite::Error& error) {
    throw sqlite::Error(fmt::format("cannot use the history {}: {}", path.string(), error.what()));
  }
}

}  // namespace chat
