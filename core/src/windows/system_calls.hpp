#pragma once

#include <string>
#include <string_view>
#include <system_error>

#include "troupe/core/handle.hpp"
#include "windows/socket_headers.hpp"

namespace troupe::detail {

/// A Windows or Winsock error, which compares equal to the `std::errc` that POSIX would give.
std::error_code error_from(DWORD number);
inline std::error_code last_error() { return error_from(::GetLastError()); }

inline HANDLE object_of(const Handle& handle) { return reinterpret_cast<HANDLE>(handle.native()); }
inline SOCKET socket_of(const Handle& handle) { return static_cast<SOCKET>(handle.native()); }

/// Takes the result of a call that opens a kernel object, and throws if that failed.
Handle own_object(HANDLE object, HandleKind kind, const char* call);

/// It suits overlapped calls, does not block in others, and is not inherited by a child process.
Handle open_socket(int family, HandleKind kind);

std::wstring to_utf16(std::string_view utf8);
std::string to_utf8(std::wstring_view utf16);

}  // namespace troupe::detail
