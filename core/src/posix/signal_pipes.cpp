#include "posix/signal_pipes.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>

#include "posix/system_calls.hpp"

namespace troupe::detail {
namespace {

constexpr int max_signal = 64;

/// The handler reads `signals`, and then `write_end` only if a bit is set. The rest is under lock.
struct SignalRoute {
  std::atomic<std::uint64_t> signals = 0;
  int read_end = -1;
  int write_end = -1;
};

std::mutex signal_routes_mutex;
std::array<SignalRoute, 1024> signal_routes;
std::array<struct sigaction, max_signal + 1> former_signal_actions;
std::atomic<int> signal_handlers_running = 0;

std::uint64_t signal_bit(int number) { return std::uint64_t{1} << (number - 1); }

bool is_routed(int number) {
  return std::any_of(signal_routes.begin(), signal_routes.end(), [&](const SignalRoute& route) {
    return (route.signals & signal_bit(number)) != 0;
  });
}

void forward_signal(int number) {
  const int saved = errno;
  ++signal_handlers_running;
  const auto byte = static_cast<char>(number);
  for (const SignalRoute& route : signal_routes) {
    if ((route.signals & signal_bit(number)) == 0) continue;
    // A full pipe holds thousands of signals, and the system merges repeats anyway.
    [[maybe_unused]] const ssize_t written = ::write(route.write_end, &byte, 1);
  }
  --signal_handlers_running;
  errno = saved;
}

SignalRoute* route_reading_at(NativeHandle read_end) {
  for (SignalRoute& route : signal_routes) {
    if (route.read_end == read_end) return &route;
  }
  return nullptr;
}

void remove_signals(SignalRoute& route) {
  const std::uint64_t signals = route.signals.exchange(0);
  for (int number = 1; number <= max_signal && signals != 0; ++number) {
    if ((signals & signal_bit(number)) != 0 && !is_routed(number)) {
      ::sigaction(number, &former_signal_actions[number], nullptr);
    }
  }
}

// A child shares the pipes, so its signals would be taken for its parent's. They are blocked until
// it has the former handlers back.
sigset_t signals_blocked_before_fork;

void before_fork() {
  sigset_t all;
  sigfillset(&all);
  signal_routes_mutex.lock();
  ::pthread_sigmask(SIG_BLOCK, &all, &signals_blocked_before_fork);
}

void after_fork() {
  const sigset_t former = signals_blocked_before_fork;
  signal_routes_mutex.unlock();
  ::pthread_sigmask(SIG_SETMASK, &former, nullptr);
}

void after_fork_in_child() {
  for (SignalRoute& route : signal_routes) remove_signals(route);
  signal_handlers_running = 0;
  after_fork();
}

void close_signal_route(NativeHandle read_end) noexcept {
  const std::scoped_lock lock{signal_routes_mutex};
  SignalRoute& route = *route_reading_at(read_end);
  remove_signals(route);
  while (signal_handlers_running != 0) std::this_thread::yield();
  ::close(std::exchange(route.write_end, -1));
  ::close(std::exchange(route.read_end, -1));
}

bool add_signal(SignalRoute& route, int number) {
  if (number < 1 || number > max_signal) return false;
  const bool handled = is_routed(number);
  route.signals |= signal_bit(number);
  struct sigaction action{};
  action.sa_handler = forward_signal;
  action.sa_flags = SA_RESTART;
  return handled || ::sigaction(number, &action, &former_signal_actions[number]) == 0;
}

}  // namespace

Handle route_signals(std::span<const int> numbers, Pipe pipe) {
  [[maybe_unused]] static const int once =
      ::pthread_atfork(&before_fork, &after_fork, &after_fork_in_child);
  Handle handle;  // on failure, it is closed after the lock is released
  const std::scoped_lock lock{signal_routes_mutex};
  SignalRoute* route = route_reading_at(-1);
  if (route == nullptr) {
    throw std::system_error(error_from(EMFILE), "at most 1024 signal watchers can be open");
  }
  route->read_end = static_cast<int>(pipe.read_end.release());
  route->write_end = static_cast<int>(pipe.write_end.release());
  set_nonblocking(route->write_end);
  handle = {route->read_end, HandleKind::pipe, close_signal_route};
  for (const int number : numbers) {
    if (!add_signal(*route, number)) {
      throw std::system_error(error_from(EINVAL), "cannot catch signal " + std::to_string(number));
    }
  }
  return handle;
}

}  // namespace troupe::detail
