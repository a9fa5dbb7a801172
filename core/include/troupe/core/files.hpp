#pragma once

// Files, by way of the pool, so that no shard waits for a disk. Each call starts its work at once.
// Calls by path run side by side, so await one before making another that depends on it. As with
// `blocking`, dropping the future skips one that has not started.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include "troupe/core/future.hpp"
#include "troupe/core/task.hpp"

namespace troupe::files {

using Path = std::filesystem::path;

inline constexpr std::size_t default_read_limit = std::size_t{1} << 30;

/// Its message says what was tried, on which path, and why that failed.
class FileError : public Error {
 public:
  FileError(std::string_view attempt, const Path& path, std::error_code code,
            std::string_view detail = {});

  [[nodiscard]] const Path& path() const { return *path_; }
  /// It compares with `std::errc`.
  [[nodiscard]] std::error_code code() const { return code_; }

 private:
  std::shared_ptr<const Path> path_;  // so that copying cannot throw
  std::error_code code_;
};

enum class Kind : std::uint8_t { file, folder, link, other };

struct Status {
  Kind kind;           ///< of what a link leads to
  std::uint64_t size;  ///< zero for all but a file
  std::chrono::system_clock::time_point modified;
};

struct Entry {
  Path name;
  Kind kind;
};

/// All of a file. One that is larger than `max_bytes` fails with `std::errc::file_too_large`.
Future<std::string> read(Path path, std::size_t max_bytes = default_read_limit);
/// Creates or empties the file, and writes. A crash can leave part of it; `replace` cannot.
Future<> write(Path path, std::string content);
/// Readers see the old content or the new, and once this is ready the new survives a power cut.
/// A link is followed, and permissions are kept.
Future<> replace(Path path, std::string content);

Future<Status> stat(Path path);
Future<bool> exists(Path path);
/// Sorted by name, without `.` and `..`.
Future<std::vector<Entry>> list(Path folder);
/// Also makes the folders above it. It is no error if they are there.
Future<> make_folder(Path path);
/// Replaces a file that is at `to`.
Future<> rename(Path from, Path to);
/// A file, a link or an empty folder. Gives false if there was none.
Future<bool> remove(Path path);

enum class Mode : std::uint8_t {
  read,
  update,     ///< read and write a file that exists
  create,     ///< the same, but make it if need be
  overwrite,  ///< the same, and empty it
  fresh,      ///< the same, but fail if it exists
};

/// An open file. Its calls run one at a time, in order, and always to the end, even if their
/// futures are dropped. Copies share it on any shard, and it is closed on the pool when the last
/// goes.
class File {
 public:
  static Task<File> open(Path path, Mode mode = Mode::read);

  /// Gives fewer than `count` bytes only at the end of the file.
  Future<std::string> read(std::uint64_t offset, std::size_t count) const;
  Future<> write(std::uint64_t offset, std::string content) const;
  Future<std::uint64_t> size() const;
  Future<> resize(std::uint64_t size) const;
  /// Ready once all that was written is on the disk.
  Future<> sync() const;
  /// Closes it for all copies, and reports an error that only closing shows.
  Future<> close() const;

 private:
  struct Shared;
  explicit File(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}
  [[nodiscard]] const Shared& shared() const;

  std::shared_ptr<Shared> shared_;
};

}  // namespace troupe::files
