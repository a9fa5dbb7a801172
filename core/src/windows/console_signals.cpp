#include "windows/console_signals.hpp"

#include <algorithm>
#include <csignal>
#include <mutex>
#include <vector>

#include "windows/system_calls.hpp"

namespace troupe::detail {
namespace {

struct ConsoleRoute {
  std::vector<int> numbers;
  NativeHandle read_end;
  Handle write_end;
};

// Windows calls the handler on a thread of its own, so it may take a lock.
std::mutex console_routes_mutex;
std::vector<ConsoleRoute> console_routes;

bool forward_console_signal(char number) {
  const std::scoped_lock lock{console_routes_mutex};
  bool is_taken = false;
  for (const ConsoleRoute& route : console_routes) {
    if (std::count(route.numbers.begin(), route.numbers.end(), number) == 0) continue;
    DWORD written = 0;
    ::WriteFile(object_of(route.write_end), &number, 1, &written, nullptr);
    is_taken = true;
  }
  return is_taken;
}

BOOL WINAPI on_console_event(DWORD event) {
  // A service hears of every user who logs off.
  if (event == CTRL_LOGOFF_EVENT) return FALSE;
  if (!forward_console_signal(event == CTRL_C_EVENT ? SIGINT : SIGTERM)) return FALSE;
  // After these the process ends as soon as this returns, or else in a few seconds.
  if (event == CTRL_CLOSE_EVENT || event == CTRL_SHUTDOWN_EVENT) ::Sleep(INFINITE);
  return TRUE;
}

void close_console_route(NativeHandle read_end) noexcept {
  const std::scoped_lock lock{console_routes_mutex};
  std::erase_if(console_routes, [&](const auto& route) { return route.read_end == read_end; });
  ::CloseHandle(reinterpret_cast<HANDLE>(read_end));
}

}  // namespace

Handle route_console_signals(std::span<const int> numbers, Pipe pipe) {
  for (const int number : numbers) {
    if (number == SIGINT || number == SIGTERM) continue;
    throw std::system_error(
        error_from(ERROR_INVALID_PARAMETER),
        "cannot catch signal " + std::to_string(number) + ": Windows has only SIGINT and SIGTERM");
  }
  // It stays, and passes on the events that nobody watches.
  [[maybe_unused]] static const BOOL installed = ::SetConsoleCtrlHandler(on_console_event, TRUE);
  DWORD never_wait = PIPE_NOWAIT;
  ::SetNamedPipeHandleState(object_of(pipe.write_end), &never_wait, nullptr, nullptr);

  const std::scoped_lock lock{console_routes_mutex};
  console_routes.push_back(
      {{numbers.begin(), numbers.end()}, pipe.read_end.native(), std::move(pipe.write_end)});
  return {pipe.read_end.release(), HandleKind::pipe, close_console_route};
}

}  // namespace troupe::detail
