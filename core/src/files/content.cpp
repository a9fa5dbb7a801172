// Whole files.

#include <fmt/format.h>

#include <random>

#include "transfer.hpp"
#include "troupe/core/blocking.hpp"

namespace troupe::files {
namespace {

constexpr int max_links_followed = 40;

std::string read_now(const Path& path, std::size_t max_bytes) {
  return attempt("read", path, [&] {
    const Handle file = system::open(path, Mode::read);
    if (const std::uint64_t size = system::size(file); size <= max_bytes) {
      std::string content = read_range(file, 0, std::max(max_bytes, max_bytes + 1), size);
      if (content.size() <= max_bytes) return content;
    }
    throw FileError("read", path, make_error_code(std::errc::file_too_large),
                    fmt::format("it is larger than the limit of {} bytes", max_bytes));
  });
}

void write_now(const Path& path, const std::string& content) {
  attempt("write", path, [&] {
    Handle file = system::open(path, Mode::overwrite);
    write_all(file, 0, content);
    system::close(std::move(file));
  });
}

// Unlike `canonical`, it also follows a link to a file that does not exist yet.
Path behind_links(Path path) {
  for (int followed = 0; std::filesystem::is_symlink(path); ++followed) {
    if (followed == max_links_followed) {
      throw std::system_error(make_error_code(std::errc::too_many_symbolic_link_levels));
    }
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  return path;
}

void replace_now(const Path& path, const std::string& content) {
  attempt("replace", path, [&] {
    const Path target = behind_links(path);
    if (const auto status = std::filesystem::status(target);
        std::filesystem::exists(status) && !is_regular_file(status)) {
      throw FileError("replace", path, make_error_code(std::errc::invalid_argument),
                      "it is not a regular file");
    }
    thread_local std::random_device random;
    const Path draft =
        target.parent_path() / fmt::format(".troupe-{:08x}{:08x}.tmp", random(), random());
    try {
      Handle file = system::create_like(draft, target);
      write_all(file, 0, content);
      system::sync(file);
      system::close(std::move(file));
      system::rename_durably(draft, target);
    } catch (...) {
      std::error_code ignored;
      std::filesystem::remove(draft, ignored);
      throw;
    }
  });
}

}  // namespace

Future<std::string> read(Path path, std::size_t max_bytes) {
  return blocking(&read_now, std::move(path), max_bytes);
}

Future<> write(Path path, std::string content) {
  return blocking(&write_now, std::move(path), std::move(content));
}

Future<> replace(Path path, std::string content) {
  return blocking(&replace_now, std::move(path), std::move(content));
}

}  // namespace troupe::files
