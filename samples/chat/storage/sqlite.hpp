#pragma once

// As much of SQLite as the chat needs, with ownership and exceptions.

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace chat::sqlite {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Close {
  void operator()(sqlite3* connection) const;
  void operator()(sqlite3_stmt* statement) const;
};

class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
  std::int64_t number(int column) const;
  std::string text(int column) const;

 private:
  sqlite3_stmt* statement_;
};

class Connection {
 public:
  /// Creates the file if need be. Throws `Error`, as every other call does.
  explicit Connection(const std::string& path);

  /// Runs statements that have no parameters.
  void execute(const std::string& sql);
  /// The first column of the first row.
  std::string value_of(const char* sql);
  std::int64_t last_row_id() const;
  std::int64_t changed_rows() const;
  /// Whether closing moves what is in the write-ahead log into the file. It does by default.
  void checkpoint_on_close(bool is_on);

  /// Either all that `work` does is stored, or none of it.
  template <class Work>
  void transaction(Work work) {
    execute("BEGIN IMMEDIATE");
    try {
      work();
      execute("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
  }

 private:
  friend class Statement;
  void roll_back() noexcept;

  std::unique_ptr<sqlite3, Close> handle_;
};

class Statement {
 public:
  Statement(Connection& connection, const char* sql);

  /// Runs it with these parameters, and calls `visit(Row)` for each row.
  template <class Visit, class... Parameters>
  void for_each(Visit visit, const Parameters&... parameters) {
    reset();
    [[maybe_unused]] int index = 0;
    (bind(++index, parameters), ...);
    while (step()) visit(Row{handle_.get()});
  }

  template <class... Parameters>
  void run(const Parameters&... parameters) {
    for_each([](Row) {}, parameters...);
  }

 private:
  void reset();
  void bind(int index, std::int64_t number);
  void bind(int index, std::string_view text);
  bool step();

  std::unique_ptr<sqlite3_stmt, Close> handle_;
};

}  // namespace chat::sqlite
