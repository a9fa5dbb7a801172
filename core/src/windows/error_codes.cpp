#include <array>

#include "sockets/socket_address.hpp"
#include "windows/system_calls.hpp"

namespace troupe::detail {
namespace {

struct PortableError {
  int number;
  std::errc meaning;
};

constexpr auto portable_errors = std::to_array<PortableError>({
    {WSAEACCES, std::errc::permission_denied},
    {WSAEADDRINUSE, std::errc::address_in_use},
    {WSAEADDRNOTAVAIL, std::errc::address_not_available},
    {WSAEAFNOSUPPORT, std::errc::address_family_not_supported},
    {WSAECONNABORTED, std::errc::connection_reset},  // a reset that answers our own output
    {WSAECONNREFUSED, std::errc::connection_refused},
    {WSAECONNRESET, std::errc::connection_reset},
    {WSAEHOSTUNREACH, std::errc::host_unreachable},
    {WSAEINVAL, std::errc::invalid_argument},
    {WSAEMFILE, std::errc::too_many_files_open},
    {WSAEMSGSIZE, std::errc::message_size},
    {WSAENETDOWN, std::errc::network_down},
    {WSAENETRESET, std::errc::timed_out},  // keep-alive probes went unanswered
    {WSAENETUNREACH, std::errc::network_unreachable},
    {WSAENOBUFS, std::errc::no_buffer_space},
    {WSAENOPROTOOPT, std::errc::no_protocol_option},
    {WSAENOTCONN, std::errc::not_connected},
    {WSAESHUTDOWN, std::errc::broken_pipe},
    {WSAETIMEDOUT, std::errc::timed_out},
    {WSAHOST_NOT_FOUND, std::errc::host_unreachable},
    {WSANO_DATA, std::errc::host_unreachable},
    {WSANO_RECOVERY, std::errc::host_unreachable},
    {WSATRY_AGAIN, std::errc::host_unreachable},
    {ERROR_ACCESS_DENIED, std::errc::permission_denied},
    {ERROR_ALREADY_EXISTS, std::errc::file_exists},
    {ERROR_BROKEN_PIPE, std::errc::broken_pipe},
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

// What std::system_category makes of Winsock's errors depends on the standard library.
class WindowsErrors final : public std::error_category {
 public:
  const char* name() const noexcept override { return "windows"; }

  std::string message(int number) const override {
    std::array<wchar_t, 512> buffer{};
    const DWORD length =
        ::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                         number, 0, buffer.data(), buffer.size(), nullptr);
    std::string text = to_utf8({buffer.data(), length});
    text.erase(text.find_last_not_of(". \r\n") + 1);
    return text.empty() ? "Windows error " + std::to_string(number) : text;
  }

  std::error_condition default_error_condition(int number) const noexcept override {
    for (const PortableError& error : portable_errors) {
      if (error.number == number) return error.meaning;
    }
    return {number, *this};
  }
};

}  // namespace

std::error_code error_from(DWORD number) {
  static const WindowsErrors windows_errors;
  return number == 0 ? std::error_code{}
                     : std::error_code{static_cast<int>(number), windows_errors};
}

std::error_code lookup_error(int code) { return error_from(code); }

}  // namespace troupe::detail
