// What is where.

#include <fmt/format.h>

#include <algorithm>

#include "transfer.hpp"
#include "troupe/core/blocking.hpp"

namespace troupe::files {
namespace {

namespace fs = std::filesystem;

Status stat_now(const Path& path) {
  return attempt("stat", path, [&] {
    const auto modified = std::chrono::time_point_cast<std::chrono::system_clock::duration>(
        std::chrono::file_clock::to_sys(fs::last_write_time(path)));
    const fs::file_status status = fs::status(path);
    if (is_regular_file(status)) return Status{Kind::file, fs::file_size(path), modified};
    return Status{is_directory(status) ? Kind::folder : Kind::other, 0, modified};
  });
}

bool exists_now(const Path& path) {
  return attempt("look for", path, [&] { return fs::exists(path); });
}

Kind kind_of(const fs::directory_entry& entry) {
  if (entry.is_symlink()) return Kind::link;
  if (entry.is_directory()) return Kind::folder;
  return entry.is_regular_file() ? Kind::file : Kind::other;
}

std::vector<Entry> list_now(const Path& folder) {
  return attempt("list", folder, [&] {
    std::vector<Entry> entries;
    for (const fs::directory_entry& entry : fs::directory_iterator{folder}) {
      entries.push_back({entry.path().filename(), kind_of(entry)});
    }
    std::ranges::sort(entries, {}, [](const Entry& entry) -> auto& { return entry.name.native(); });
    return entries;
  });
}

void make_folder_now(const Path& path) {
  attempt("make the folder", path, [&] { fs::create_directories(path); });
}

void rename_now(const Path& from, const Path& to) {
  attempt("rename a file to", to, [] {});
  attempt("rename", from, [&] {
    std::error_code error;
    fs::rename(from, to, error);
    if (!error) return;
    throw FileError("rename", from, error,
                    fmt::format("{} (renaming it to \"{}\")", error.message(), text_of(to)));
  });
}

bool remove_now(const Path& path) {
  return attempt("remove", path, [&] { return fs::remove(path); });
}

}  // namespace

Future<Status> stat(Path path) { return blocking(&stat_now, std::move(path)); }
Future<bool> exists(Path path) { return blocking(&exists_now, std::move(path)); }
Future<std::vector<Entry>> list(Path folder) { return blocking(&list_now, std::move(folder)); }
Future<> make_folder(Path path) { return blocking(&make_folder_now, std::move(path)); }
Future<bool> remove(Path path) { return blocking(&remove_now, std::move(path)); }

Future<> rename(Path from, Path to) {
  return blocking(&rename_now, std::move(from), std::move(to));
}

}  // namespace troupe::files
