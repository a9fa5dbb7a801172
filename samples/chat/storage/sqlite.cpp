#include "storage/sqlite.hpp"

#include <sqlite3.h>

namespace chat::sqlite {
namespace {

void check(int status, sqlite3* connection) {
  if (status == SQLITE_OK) return;
  std::string reason = sqlite3_errmsg(connection);
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) reason = "it is damaged: " + reason;
  if (status == SQLITE_CANTOPEN) reason += "; is its folder writable?";
  throw Error(reason);
}

}  // namespace

void Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
void Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

std::int64_t Row::number(int column) const { return sqlite3_column_int64(statement_, column); }

std::string Row::text(int column) const {
  const unsigned char* text = sqlite3_column_text(statement_, column);
  return {text, text + sqlite3_column_bytes(statement_, column)};
}

Connection::Connection(const std::string& path) {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(path.c_str(), &opened,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  check(status, opened);
  // SQLite falls back to reading, and would fail only at the first message.
  if (sqlite3_db_readonly(opened, "main") == 1) throw Error("the file cannot be written");
}

void Connection::execute(const std::string& sql) {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr), handle_.get());
}

std::string Connection::value_of(const char* sql) {
  std::string value;
  Statement{*this, sql}.for_each([&](Row row) {
    if (value.empty()) value = row.text(0);
  });
  return value;
}

std::int64_t Connection::last_row_id() const { return sqlite3_last_insert_rowid(handle_.get()); }
std::int64_t Connection::changed_rows() const { return sqlite3_changes(handle_.get()); }

void Connection::checkpoint_on_close(bool is_on) {
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_on ? 0 : 1, nullptr);
}

// It fails, harmlessly, if the error has already ended the transaction.
void Connection::roll_back() noexcept {
  sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

Statement::Statement(Connection& connection, const char* sql) {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(connection.handle_.get(), sql, -1, &prepared, nullptr),
        connection.handle_.get());
  handle_.reset(prepared);
}

void Statement::reset() { sqlite3_reset(handle_.get()); }

void Statement::bind(int index, std::int64_t number) {
  check(sqlite3_bind_int64(handle_.get(), index, number), sqlite3_db_handle(handle_.get()));
}

void Statement::bind(int index, std::string_view text) {
  check(sqlite3_bind_text64(handle_.get(), index, text.data(), text.size(), SQLITE_STATIC,
                            SQLITE_UTF8),
        sqlite3_db_handle(handle_.get()));
}

bool Statement::step() {
  const int status = sqlite3_step(handle_.get());
  if (status == SQLITE_ROW) return true;
  check(sqlite3_reset(handle_.get()), sqlite3_db_handle(handle_.get()));
  return false;
}

}  // namespace chat::sqlite
