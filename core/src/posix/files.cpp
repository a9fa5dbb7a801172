#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "../files/system.hpp"
#include "system_calls.hpp"

namespace troupe::files::system {
namespace {

using detail::descriptor_of;

// Some systems refuse 2 GiB or more in one call.
constexpr std::size_t max_transfer = std::size_t{1} << 30;

template <class Call>
auto checked(Call call) {
  while (true) {
    const auto result = call();
    if (result >= 0) return result;
    if (errno != EINTR) throw std::system_error(detail::last_error());
  }
}

// Without O_NONBLOCK, opening a named pipe would hold a thread until someone opened its other end.
Handle open_with(const Path& path, int flags, mode_t permissions = 0666) {
  const int descriptor = checked([&] {
    return detail::above_standard_streams(
        ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, permissions));
  });
  return {descriptor, HandleKind::pipe, &detail::close_descriptor};
}

int flags_for(Mode mode) {
  switch (mode) {
    case Mode::read:
      return O_RDONLY;
    case Mode::update:
      return O_RDWR;
    case Mode::create:
      return O_RDWR | O_CREAT;
    case Mode::overwrite:
      return O_RDWR | O_CREAT | O_TRUNC;
    case Mode::fresh:
      break;
  }
  return O_RDWR | O_CREAT | O_EXCL;
}

}  // namespace

Handle open(const Path& path, Mode mode) { return open_with(path, flags_for(mode)); }

Handle create_like(const Path& path, const Path& model) {
  struct stat status{};
  if (::stat(model.c_str(), &status) != 0) return open(path, Mode::fresh);
  Handle file = open_with(path, flags_for(Mode::fresh), S_IRUSR | S_IWUSR);
  // Only root may give a file away. If even the group cannot be kept, ours does not gain its
  // rights.
  const bool has_its_group =
      ::fchown(descriptor_of(file), status.st_uid, status.st_gid) == 0 ||
      ::fchown(descriptor_of(file), static_cast<uid_t>(-1), status.st_gid) == 0;
  const mode_t kept = S_IRWXU | S_IRWXO | (has_its_group ? S_IRWXG : 0);
  checked([&] { return ::fchmod(descriptor_of(file), status.st_mode & kept); });
  return file;
}

// The descriptor is gone whatever the result, so this is never tried again.
void close(Handle file) {
  if (::close(static_cast<int>(file.release())) != 0 && errno != EINTR) {
    throw std::system_error(detail::last_error());
  }
}

std::size_t read_some(const Handle& file, std::uint64_t offset, std::span<char> into) {
  return static_cast<std::size_t>(checked([&] {
    return ::pread(descriptor_of(file), into.data(), std::min(into.size(), max_transfer),
                   static_cast<off_t>(offset));
  }));
}

std::size_t write_some(const Handle& file, std::uint64_t offset, std::string_view content) {
  return static_cast<std::size_t>(checked([&] {
    return ::pwrite(descriptor_of(file), content.data(), std::min(content.size(), max_transfer),
                    static_cast<off_t>(offset));
  }));
}

std::uint64_t size(const Handle& file) {
  struct stat status{};
  checked([&] { return ::fstat(descriptor_of(file), &status); });
  if (S_ISDIR(status.st_mode)) throw std::system_error(detail::error_from(EISDIR));
  return static_cast<std::uint64_t>(status.st_size);
}

void resize(const Handle& file, std::uint64_t size) {
  checked([&] { return ::ftruncate(descriptor_of(file), static_cast<off_t>(size)); });
}

void sync(const Handle& file) {
#ifdef F_FULLFSYNC
  // On macOS, fsync leaves the data in the drive's cache. Not every file system has this.
  if (::fcntl(descriptor_of(file), F_FULLFSYNC) == 0) return;
#endif
  checked([&] { return ::fsync(descriptor_of(file)); });
}

void rename_durably(const Path& from, const Path& to) {
  const Handle folder = open_with(to.has_parent_path() ? to.parent_path() : ".", O_RDONLY);
  checked([&] { return std::rename(from.c_str(), to.c_str()); });
  sync(folder);
}

}  // namespace troupe::files::system
