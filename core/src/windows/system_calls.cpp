#include "windows/system_calls.hpp"

namespace troupe::detail {

Handle own_object(HANDLE object, HandleKind kind, const char* call) {
  if (object == nullptr || object == INVALID_HANDLE_VALUE) {
    throw std::system_error(last_error(), call);
  }
  return {reinterpret_cast<NativeHandle>(object), kind,
          [](NativeHandle native) noexcept { ::CloseHandle(reinterpret_cast<HANDLE>(native)); }};
}

Handle open_socket(int family, HandleKind kind) {
  if (family == AF_UNIX) {
    throw std::system_error(error_from(WSAEAFNOSUPPORT), "Troupe has no Unix sockets on Windows");
  }
  const SOCKET socket =
      ::WSASocketW(family, kind == HandleKind::datagram ? SOCK_DGRAM : SOCK_STREAM, 0, nullptr, 0,
                   WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
  if (socket == INVALID_SOCKET) throw std::system_error(last_error(), "cannot open a socket");
  u_long yes = 1;
  ::ioctlsocket(socket, static_cast<long>(FIONBIO), &yes);
  return {static_cast<NativeHandle>(socket), kind,
          [](NativeHandle native) noexcept { ::closesocket(static_cast<SOCKET>(native)); }};
}

std::wstring to_utf16(std::string_view utf8) {
  std::wstring text(utf8.size(), L'\0');
  text.resize(::MultiByteToWideChar(CP_UTF8, 0, utf8.data(), static_cast<int>(utf8.size()),
                                    text.data(), static_cast<int>(text.size())));
  return text;
}

std::string to_utf8(std::wstring_view utf16) {
  std::string text(3 * utf16.size(), '\0');
  text.resize(::WideCharToMultiByte(CP_UTF8, 0, utf16.data(), static_cast<int>(utf16.size()),
                                    text.data(), static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

}  // namespace troupe::detail
