#include <array>

#include "sockets/socket_address.hpp"
#include "troupe/core/platform.hpp"
#include "windows/system_calls.hpp"

namespace troupe {
namespace detail {
namespace {

struct PortableError {
  int number;
  std::errc meaning;
  const char* words = nullptr;  ///< for sockets, whose errors neither MinGW nor Wine can word
};

constexpr auto portable_errors = std::to_array<PortableError>({
    {WSAEACCES, std::errc::permission_denied, "Permission denied"},
    {WSAEADDRINUSE, std::errc::address_in_use, "Address already in use"},
    {WSAEADDRNOTAVAIL, std::errc::address_not_available, "Address not available"},
    {WSAEAFNOSUPPORT, std::errc::address_family_not_supported, "Address family not supported"},
    // A reset that answers our own output.
    {WSAECONNABORTED, std::errc::connection_reset, "Connection reset by peer"},
    {WSAECONNREFUSED, std::errc::connection_refused, "Connection refused"},
    {WSAECONNRESET, std::errc::connection_reset, "Connection reset by peer"},
    {WSAEHOSTUNREACH, std::errc::host_unreachable, "Host unreachable"},
    {WSAEINVAL, std::errc::invalid_argument, "Invalid argument"},
    {WSAEMFILE, std::errc::too_many_files_open, "Too many open sockets"},
    {WSAEMSGSIZE, std::errc::message_size, "Message too long"},
    {WSAENETDOWN, std::errc::network_down, "Network is down"},
    // Keep-alive probes went unanswered.
    {WSAENETRESET, std::errc::timed_out, "Connection timed out"},
    {WSAENETUNREACH, std::errc::network_unreachable, "Network is unreachable"},
    {WSAENOBUFS, std::errc::no_buffer_space, "No buffer space available"},
    {WSAENOPROTOOPT, std::errc::no_protocol_option, "No such socket option"},
    {WSAENOTCONN, std::errc::not_connected, "Socket is not connected"},
    {WSAESHUTDOWN, std::errc::broken_pipe, "Broken pipe"},
    {WSAETIMEDOUT, std::errc::timed_out, "Connection timed out"},
    {WSAHOST_NOT_FOUND, std::errc::host_unreachable, "No such host"},
    {WSANO_DATA, std::errc::host_unreachable, "The host has no address"},
    {WSANO_RECOVERY, std::errc::host_unreachable, "Name lookup failed"},
    {WSATRY_AGAIN, std::errc::host_unreachable, "Name lookup failed for now"},
    {ERROR_ACCESS_DENIED, std::errc::permission_denied},
    {ERROR_ALREADY_EXISTS, std::errc::file_exists},
    {ERROR_BROKEN_PIPE, std::errc::broken_pipe},
    {ERROR_CONNECTION_ABORTED, std::errc::connection_aborted, "Connection aborted"},
    {ERROR_DIRECTORY, std::errc::not_a_directory},
    {ERROR_DIR_NOT_EMPTY, std::errc::directory_not_empty},
    {ERROR_DISK_FULL, std::errc::no_space_on_device},
    {ERROR_FILENAME_EXCED_RANGE, std::errc::filename_too_long},
    {ERROR_FILE_EXISTS, std::errc::file_exists},
    {ERROR_FILE_NOT_FOUND, std::errc::no_such_file_or_directory},
    {ERROR_INVALID_NAME, std::errc::invalid_argument},
    {ERROR_INVALID_PARAMETER, std::errc::invalid_argument},
    {ERROR_NETNAME_DELETED, std::errc::connection_reset},
    {ERROR_NOT_ENOUGH_MEMORY, std::errc::not_enough_memory},
    {ERROR_NOT_SUPPORTED, std::errc::not_supported},
    {ERROR_NO_DATA, std::errc::broken_pipe},
    {ERROR_OPERATION_ABORTED, std::errc::operation_canceled},
    {ERROR_PATH_NOT_FOUND, std::errc::no_such_file_or_directory},
    {ERROR_SHARING_VIOLATION, std::errc::device_or_resource_busy},
    {ERROR_TOO_MANY_OPEN_FILES, std::errc::too_many_files_open},
});

const PortableError* find_portable_error(int number) {
  for (const PortableError& error : portable_errors) {
    if (error.number == number) return &error;
  }
  return nullptr;
}

// What std::system_category makes of Winsock's errors depends on the standard library.
class WindowsErrors final : public std::error_category {
 public:
  const char* name() const noexcept override { return "windows"; }

  std::string message(int number) const override {
    const PortableError* known = find_portable_error(number);
    if (known != nullptr && known->words != nullptr) return known->words;
    std::array<wchar_t, 512> buffer{};
    const DWORD length =
        ::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                         number, 0, buffer.data(), buffer.size(), nullptr);
    std::string text = to_utf8({buffer.data(), length});
    text.erase(text.find_last_not_of(". \r\n") + 1);
    return text.empty() ? "Windows error " + std::to_string(number) : text;
  }

  std::error_condition default_error_condition(int number) const noexcept override {
    if (const PortableError* known = find_portable_error(number)) return known->meaning;
    return {number, *this};
  }
};

}  // namespace

std::error_code error_from(DWORD number) {
  // Never destroyed, since a static Runtime shuts down late.
  static const auto& windows_errors = *new WindowsErrors;
  return number == 0 ? std::error_code{}
                     : std::error_code{static_cast<int>(number), windows_errors};
}

std::error_code lookup_error(int code) { return error_from(code); }

}  // namespace detail

std::error_code socket_error_code(std::errc meaning) {
  for (const detail::PortableError& error : detail::portable_errors) {
    if (error.meaning == meaning) return detail::error_from(error.number);
  }
  return make_error_code(meaning);
}

}  // namespace troupe
