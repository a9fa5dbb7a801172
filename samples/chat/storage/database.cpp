#include "storage/database.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "protocol/limits.hpp"

namespace chat {
namespace {

/// Small enough that pruning does not hold up a conversation.
constexpr std::int64_t rows_per_prune = 1000;

Time wall_clock() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

}  // namespace

Database::Database(const std::filesystem::path& folder)
    : file_(HistoryFile::open(folder)),
      insert_(file_.connection,
              "INSERT INTO messages (room, time, nick, text) VALUES (?, ?, ?, ?)"),
      select_(file_.connection,
              "SELECT seq, time, nick, text FROM messages"
              " WHERE room = ? AND seq > ? AND seq < ? ORDER BY seq DESC LIMIT ?"),
      delete_(file_.connection,
              "DELETE FROM messages"
              " WHERE seq IN (SELECT seq FROM messages ORDER BY seq LIMIT ?) AND time < ?") {}

std::vector<Stored> Database::append(std::vector<Append> appends) {
  const Time time = wall_clock();
  std::vector<Stored> stored;
  file_.connection.transaction([&] {
    for (auto& [room, drafts] : appends) {
      std::vector<Message>& messages = stored.emplace_back().messages;
      for (auto& [nick, text] : drafts) {
        insert_.run(room, time.time_since_epoch().count(), nick, text);
        messages.push_back(
            {file_.connection.last_row_id(), time, std::move(nick), std::move(text)});
      }
    }
  });
  return stored;
}

void Database::try_writing() {
  // Only a commit reaches the disk. No message has the number 0, and using it skips no other.
  file_.connection.transaction([&] {
    file_.connection.execute(
        fmt::format("INSERT INTO messages VALUES (0, '', 0, '', zeroblob({})); DELETE FROM "
                    "messages WHERE seq = 0",
                    4 * max_line_bytes));
  });
}

Page Database::read(const Read& query) {
  Page page;
  const auto add = [&](sqlite::Row row) {
    page.has_more = page.messages.size() == query.count;
    if (page.has_more) return;
    const Time time{std::chrono::milliseconds{row.number(1)}};
    page.messages.push_back({row.number(0), time, row.text(2), row.text(3)});
  };
  select_.for_each(add, query.room, query.after, query.before,
                   static_cast<std::int64_t>(query.count) + 1);
  std::ranges::reverse(page.messages);
  return page;
}

bool Database::prune(std::chrono::days age) {
  delete_.run(rows_per_prune, (wall_clock() - age).time_since_epoch().count());
  return file_.connection.changed_rows() > 0;
}

}  // namespace chat
