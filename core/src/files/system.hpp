#pragma once

// What files need from each system, beyond std::filesystem. These block, and throw
// std::system_error with a code that compares with std::errc. No child process inherits a handle.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "troupe/core/files.hpp"
#include "troupe/core/handle.hpp"

namespace troupe::files::system {

/// Others may still read, write, rename or remove the file.
Handle open(const Path& path, Mode mode);
/// As `Mode::fresh`, with the permissions of `model` from the start, if that exists.
Handle create_like(const Path& path, const Path& model);
void close(Handle file);

/// These may do less than they are asked. Reading gives zero at the end of the file.
std::size_t read_some(const Handle& file, std::uint64_t offset, std::span<char> into);
std::size_t write_some(const Handle& file, std::uint64_t offset, std::string_view content);

std::uint64_t size(const Handle& file);
void resize(const Handle& file, std::uint64_t size);
void sync(const Handle& file);

/// Moves `from` over `to` in the same folder, as one step, and returns once that is on the disk.
void rename_durably(const Path& from, const Path& to);

}  // namespace troupe::files::system
