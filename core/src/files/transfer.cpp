#include "transfer.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe::files {
namespace {

// A read up to this size is simply tried. A larger one first asks how much there is.
constexpr std::size_t small_read = 16 * 1024;

}  // namespace

FileError::FileError(std::string_view attempt, const Path& path, std::error_code code,
                     std::string_view detail)
    : Error(fmt::format("cannot {} \"{}\": {}", attempt, text_of(path),
                        detail.empty() ? code.message() : std::string{detail})),
      path_(std::make_shared<const Path>(path)),
      code_(code) {}

std::string text_of(const Path& path) {
  std::string text;
  for (const char8_t unit : path.u8string()) {
    unit == 0 ? text += "\\0" : text += static_cast<char>(unit);
  }
  return text;
}

// The size is only a hint: files grow, and some claim none, or more than they have.
std::string read_range(const Handle& file, std::uint64_t offset, std::size_t count,
                       std::uint64_t expected) {
  // With room for one more, a single call shows both the content and its end.
  std::string content(expected < count ? static_cast<std::size_t>(expected) + 1 : count, '\0');
  std::size_t filled = 0;
  while (filled < count) {
    if (filled == content.size()) content.resize(std::min(count, std::max(2 * filled, small_read)));
    const std::size_t got =
        system::read_some(file, offset + filled, std::span{content}.subspan(filled));
    filled += got;
    if (got == 0 || filled == expected) break;
  }
  content.resize(filled);
  return content;
}

std::string read_range(const Handle& file, std::uint64_t offset, std::size_t count) {
  if (count <= small_read) return read_range(file, offset, count, count);
  const std::uint64_t size = system::size(file);
  return read_range(file, offset, count, size - std::min(size, offset));
}

void write_all(const Handle& file, std::uint64_t offset, std::string_view content) {
  while (!content.empty()) {
    const std::size_t written = system::write_some(file, offset, content);
    if (written == 0) throw std::system_error(make_error_code(std::errc::no_space_on_device));
    offset += written;
    content.remove_prefix(written);
  }
}

}  // namespace troupe::files
