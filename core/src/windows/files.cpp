#include <algorithm>
#include <chrono>
#include <limits>
#include <vector>

#include "files/system.hpp"
#include "windows/system_calls.hpp"

namespace troupe::files::system {
namespace {

using detail::object_of;

void require(BOOL has_succeeded) {
  if (has_succeeded == FALSE) throw std::system_error(detail::last_error());
}

DWORD disposition_for(Mode mode) {
  if (mode == Mode::create) return OPEN_ALWAYS;
  if (mode == Mode::overwrite) return CREATE_ALWAYS;
  return mode == Mode::fresh ? CREATE_NEW : OPEN_EXISTING;
}

Handle open_with(const Path& path, Mode mode, SECURITY_ATTRIBUTES* security) {
  const HANDLE file =
      ::CreateFileW(path.c_str(), mode == Mode::read ? GENERIC_READ : GENERIC_READ | GENERIC_WRITE,
                    FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, security,
                    disposition_for(mode), FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file != INVALID_HANDLE_VALUE) return detail::own_object(file, HandleKind::pipe, "");
  const std::error_code error = detail::last_error();
  // For a folder, Windows only says that access is denied.
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  throw std::system_error(is_folder ? make_error_code(std::errc::is_a_directory) : error);
}

// Negative offsets have meanings of their own, such as "at the end".
LARGE_INTEGER to_position(std::uint64_t offset) {
  if (offset > std::numeric_limits<LONGLONG>::max()) {
    throw std::system_error(detail::error_from(ERROR_INVALID_PARAMETER));
  }
  return {.QuadPart = static_cast<LONGLONG>(offset)};
}

OVERLAPPED transfer_at(std::uint64_t offset) {
  const LARGE_INTEGER position = to_position(offset);
  OVERLAPPED transfer{};
  transfer.Offset = position.LowPart;
  transfer.OffsetHigh = position.HighPart;
  return transfer;
}

DWORD transfer_size(std::size_t wanted) {
  return static_cast<DWORD>(std::min(wanted, std::size_t{1} << 30));
}

}  // namespace

Handle open(const Path& path, Mode mode) { return open_with(path, mode, nullptr); }

Handle create_like(const Path& path, const Path& model) {
  DWORD size = 0;
  ::GetFileSecurityW(model.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  if (size == 0) return open(path, Mode::fresh);
  std::vector<char> rights(size);
  require(::GetFileSecurityW(model.c_str(), DACL_SECURITY_INFORMATION, rights.data(), size, &size));
  SECURITY_ATTRIBUTES security{sizeof security, rights.data(), FALSE};
  return open_with(path, Mode::fresh, &security);
}

void close(Handle file) { require(::CloseHandle(reinterpret_cast<HANDLE>(file.release()))); }

std::size_t read_some(const Handle& file, std::uint64_t offset, std::span<char> into) {
  OVERLAPPED transfer = transfer_at(offset);
  DWORD count = 0;
  require(::ReadFile(object_of(file), into.data(), transfer_size(into.size()), &count, &transfer) ||
          ::GetLastError() == ERROR_HANDLE_EOF);
  return count;
}

std::size_t write_some(const Handle& file, std::uint64_t offset, std::string_view content) {
  OVERLAPPED transfer = transfer_at(offset);
  DWORD count = 0;
  require(::WriteFile(object_of(file), content.data(), transfer_size(content.size()), &count,
                      &transfer));
  return count;
}

std::uint64_t size(const Handle& file) {
  LARGE_INTEGER bytes{};
  require(::GetFileSizeEx(object_of(file), &bytes));
  return bytes.QuadPart;
}

void resize(const Handle& file, std::uint64_t size) {
  FILE_END_OF_FILE_INFO end{to_position(size)};
  require(::SetFileInformationByHandle(object_of(file), FileEndOfFileInfo, &end, sizeof end));
}

void sync(const Handle& file) { require(::FlushFileBuffers(object_of(file))); }

// Windows will not replace a file that is open. A reader, or a virus scanner, soon lets go.
void rename_durably(const Path& from, const Path& to) {
  constexpr DWORD how = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{5};
  while (::MoveFileExW(from.c_str(), to.c_str(), how) == FALSE) {
    const DWORD error = ::GetLastError();
    const bool may_be_open = error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION;
    if (!may_be_open || std::chrono::steady_clock::now() >= deadline) {
      throw std::system_error(detail::error_from(error));
    }
    ::Sleep(1);
  }
}

}  // namespace troupe::files::system
