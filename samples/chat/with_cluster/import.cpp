#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "cluster.hpp"
#include "storage/history_file.hpp"
#include "with_cluster/ledger.hpp"

namespace chat {
namespace {

/// Even of the longest lines, this many fit in one entry.
constexpr std::int64_t lines_per_import = 100;

class OldHistory {
 public:
  explicit OldHistory(const std::filesystem::path& folder) : file_(open_existing(folder)) {}

  std::vector<std::string> rooms() {
    std::vector<std::string> rooms;
    sqlite::Statement{file_.connection, "SELECT DISTINCT room FROM messages"}.for_each(
        [&](sqlite::Row row) { rooms.push_back(row.text(0)); });
    return rooms;
  }

  Batch after(const std::string& room, Sequence sequence, std::int64_t count) {
    Batch batch;
    const auto add = [&](sqlite::Row row) {
      batch.imported_up_to = row.number(0);
      batch.lines.push_back({Time{Time::duration{row.number(1)}}, row.text(2), row.text(3)});
    };
    select_.for_each(add, room, sequence, count);
    return batch;
  }

 private:
  static HistoryFile open_existing(const std::filesystem::path& folder) {
    if (std::filesystem::exists(folder / "history.sqlite3")) return HistoryFile::open(folder);
    throw troupe::Error(fmt::format("there is no history to import in {}", folder.string()));
  }

  HistoryFile file_;
  sqlite::Statement select_{
      file_.connection,
      "SELECT seq, time, nick, text FROM messages WHERE room = ? AND seq > ? ORDER BY seq LIMIT ?"};
};

// The stream only grows at its end, so old messages can follow nothing but their own forerunners.
troupe::Task<Sequence> already_imported(const Ledger& ledger, troupe::Blocking<OldHistory>& old,
                                        const std::string& room) {
  const Ledger::Entries last = co_await ledger.latest(room, 1);
  if (last.empty()) co_return 0;
  const Batch& theirs = last.front().message;
  const Batch ours = co_await old.call(&OldHistory::after, room, theirs.imported_up_to - 1, 1);
  const bool is_ours = ours.imported_up_to == theirs.imported_up_to && !ours.lines.empty() &&
                       !theirs.lines.empty() && ours.lines.front() == theirs.lines.back();
  if (is_ours) co_return theirs.imported_up_to;
  throw troupe::Error(fmt::format(
      "nothing was imported: the cluster already has other messages in the room {}", room));
}

}  // namespace

troupe::Task<> import_history(Settings settings) {
  troupe::Blocking<OldHistory> old{settings.data};
  const std::vector<std::string> rooms = co_await old.call(&OldHistory::rooms);
  const troupe::cluster::Node node = co_await connect_to_nats(settings.nats);
  const Ledger ledger = co_await open_ledger(node, settings);
  const troupe::cluster::Lease only_importer = co_await troupe::cluster::claim(node, "import");

  std::vector<std::pair<std::string, Sequence>> starts;
  for (const std::string& room : rooms) {
    const Sequence start = co_await already_imported(ledger, old, room);
    starts.emplace_back(room, start);
  }

  std::size_t count = 0;
  for (auto& [room, done] : starts) {
    while (true) {
      const Batch batch = co_await old.call(&OldHistory::after, room, done, lines_per_import);
      if (batch.lines.empty()) break;
      co_await ledger.append(room, batch);
      done = batch.imported_up_to;
      count += batch.lines.size();
    }
  }
  fmt::print("imported {} messages; all {} rooms are complete\n", count, rooms.size());
}

}  // namespace chat
