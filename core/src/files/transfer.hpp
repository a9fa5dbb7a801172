#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "system.hpp"

namespace troupe::files {

/// Gives `call()`, whose system errors become a `FileError` about `path`.
template <class Call>
auto attempt(std::string_view verb, const Path& path, Call call) {
  // The system would stop reading at the NUL, and take another file.
  if (path.native().find(Path::value_type{}) != Path::string_type::npos) {
    throw FileError(verb, path, make_error_code(std::errc::invalid_argument), "it contains a NUL");
  }
  try {
    return call();
  } catch (const std::system_error& error) {
    throw FileError(verb, path, error.code());
  }
}

/// As UTF-8, on every system.
std::string text_of(const Path& path);

/// Up to `count` bytes, or to the end of the file. It allocates for what is there, not for `count`.
std::string read_range(const Handle& file, std::uint64_t offset, std::size_t count);
/// The same, for a caller that knows how many bytes to expect from `offset` on.
std::string read_range(const Handle& file, std::uint64_t offset, std::size_t count,
                       std::uint64_t expected);
void write_all(const Handle& file, std::uint64_t offset, std::string_view content);

}  // namespace troupe::files
