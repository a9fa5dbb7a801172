#include "connect_attempt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "socket_error.hpp"
#include "troupe/core/driver.hpp"
#include "troupe/core/platform.hpp"
#include "troupe/core/sleep.hpp"
#include "troupe/core/waiter.hpp"

namespace troupe::detail {
namespace {

/// One attempt on one endpoint. If it runs out of time it fails with `timed_out`.
class ConnectWait final : public Waiter, private IoObserver, private Alarm {
 public:
  ConnectWait(const Endpoint& remote, Duration limit) : channel_(driver_.connect(remote, *this)) {
    arm(*here->alarms, limit);
  }
  ~ConnectWait() { driver_.close(channel_); }

  static bool await_ready() noexcept { return false; }
  void await_suspend(Suspending coroutine) { suspend(coroutine); }
  Handle await_resume() {
    if (!socket_) throw std::system_error(error_);
    return std::move(socket_);
  }

 private:
  std::string describe() const override { return "a connection to be accepted"; }
  bool holds_shutdown(Instant /*deadline*/) const override { return true; }
  void ring() override { wake(); }
  void on_connected(Handle socket, std::error_code error) override {
    socket_ = std::move(socket);
    error_ = error;
    wake();
  }

  Driver& driver_ = this_driver();
  IoChannel& channel_;
  Handle socket_;
  std::error_code error_ = socket_error_code(std::errc::timed_out);
};

// A Unix socket whose backlog is full turns a client away, where TCP has it wait. Nothing tells
// when there is room again.
Task<Handle> connect_patiently(Endpoint remote, Duration limit) {
  constexpr std::chrono::milliseconds longest_pause{50};
  const Instant deadline = saturating_add(now(), limit);
  for (std::chrono::milliseconds pause{1};; pause = std::min(2 * pause, longest_pause)) {
    try {
      co_return co_await ConnectWait{remote, Delay{deadline - now()}.length()};
    } catch (const std::system_error& failure) {
      const bool is_full = remote.family == Endpoint::Family::local &&
                           failure.code() == std::errc::resource_unavailable_try_again;
      if (!is_full) throw;
    }
    if (now() >= deadline) throw std::system_error(socket_error_code(std::errc::timed_out));
    co_await sleep_until(std::min<Instant>(now() + pause, deadline));
  }
}

}  // namespace

Task<Handle> connect_to_first(net::Address address, std::vector<net::Address> candidates,
                              Instant deadline) {
  std::string failures;
  std::error_code error = socket_error_code(std::errc::host_unreachable);
  for (auto left = std::ssize(candidates); const net::Address& candidate : candidates) {
    // An address that never answers must leave time for the others.
    constexpr std::chrono::seconds longest_try{2};
    const Duration remaining = Delay{deadline - now()}.length();
    const Duration share = left > 1 ? std::min<Duration>(remaining / 2, longest_try) : remaining;
    --left;
    try {
      co_return co_await connect_patiently(*candidate.endpoint(), share);
    } catch (const std::system_error& failure) {
      error = failure.code();
    }
    if (candidate != address) failures += fmt::format("; {}", candidate);
    failures += ": " + describe_socket_error(error);
  }
  const std::string reason = fmt::format("cannot connect to {}{}", address, failures);
  if (error == std::errc::timed_out) throw Timeout(reason);
  throw SocketError(error, reason);
}

}  // namespace troupe::detail
