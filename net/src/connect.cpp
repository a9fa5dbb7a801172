#include "troupe/net/connect.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "socket_error.hpp"
#include "stream/stream_hub.hpp"
#include "troupe/core/blocking.hpp"
#include "troupe/core/log.hpp"
#include "troupe/core/sleep.hpp"
#include "troupe/core/timeout.hpp"

namespace troupe::net {
namespace {

/// One attempt on one endpoint. If it runs out of time it fails with `timed_out`.
class ConnectWait final : public detail::Waiter, private IoObserver, private detail::Alarm {
 public:
  ConnectWait(const Endpoint& remote, Duration limit) : channel_(driver_.connect(remote, *this)) {
    arm(*detail::here->alarms, limit);
  }
  virtual ~ConnectWait() { driver_.close(channel_); }

  static bool await_ready() noexcept { return false; }
  void await_suspend(std::coroutine_handle<> coroutine) { suspend(coroutine); }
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

  Driver& driver_ = detail::this_driver();
  IoChannel& channel_;
  Handle socket_;
  std::error_code error_ = make_error_code(std::errc::timed_out);
};

Task<Handle> connect_socket(const Address& address, Instant deadline) {
  const std::vector<Address> candidates = co_await resolve(address, deadline - now());
  std::string failures;
  std::error_code error = make_error_code(std::errc::host_unreachable);
  for (auto left = std::ssize(candidates); const Address& candidate : candidates) {
    // An address that never answers must leave time for the others.
    constexpr std::chrono::seconds longest_try{2};
    const Duration remaining = Delay{deadline - now()}.length();
    const Duration share = left > 1 ? std::min<Duration>(remaining / 2, longest_try) : remaining;
    --left;
    try {
      co_return co_await ConnectWait{*candidate.endpoint(), share};
    } catch (const std::system_error& failure) {
      error = failure.code();
    }
    if (candidate != address) failures += fmt::format("; {}", candidate);
    failures += ": " + detail::describe_socket_error(error);
  }
  const std::string reason = fmt::format("cannot connect to {}{}", address, failures);
  if (error == std::errc::timed_out) throw Timeout(reason);
  throw detail::SocketError(error, reason);
}

}  // namespace

Task<std::vector<Address>> resolve(Address address, Delay timeout) {
  std::vector<Address> addresses;
  if (address.endpoint()) {
    addresses.push_back(std::move(address));
    co_return addresses;
  }
  auto lookup = detail::blocking_in(detail::Allowance::lookup, detail::this_driver().name_lookup(),
                                    address.host());
  try {
    for (Endpoint& endpoint : co_await std::move(lookup).within(timeout)) {
      endpoint.port = address.port();
      addresses.emplace_back(std::move(endpoint));
    }
  } catch (const Timeout&) {
    throw Timeout(fmt::format("timed out looking up '{}'", address.host()));
  }
  co_return addresses;
}

Task<Connection> connect(Address address, ConnectOptions options) {
  const Instant deadline = saturating_add(now(), options.timeout.length());
  Handle socket = co_await connect_socket(address, deadline);
  auto settings = std::make_shared<detail::StreamSettings>(std::move(options.connection));
  if (!address.is_unix()) settings->apply_to(socket);
  ++detail::service<detail::StreamHub>().traffic.connected;
  Connection connection{
      detail::StreamRef{new detail::Stream(std::move(socket), settings, &address)}};
  if (settings->filter) co_await timeout_at(deadline, connection.established());
  co_return connection;
}

Task<Connection> Reconnector::connect() {
  if (connected_at_ && now() - *connected_at_ >= options_.max_delay.length()) ceiling_ = {};
  connected_at_.reset();
  for (bool is_first = true;; is_first = false) {
    if (const Duration pause = next_pause(); pause > Duration::zero()) co_await sleep(pause);
    try {
      Connection connection = co_await net::connect(address_, options_.connect);
      connected_at_ = now();
      co_return connection;
    } catch (const std::runtime_error& failure) {
      if (is_first) log::warning("{}; trying again until it works", failure.what());
    }
  }
}

Duration Reconnector::next_pause() {
  const Duration ceiling = ceiling_;
  const Duration doubled =
      std::max(saturating_add(ceiling, ceiling), options_.first_delay.length());
  ceiling_ = std::min(doubled, options_.max_delay.length());
  // The clock's low digits differ between clients, yet repeat under simulation.
  const auto noise = static_cast<std::uint64_t>(now().time_since_epoch().count());
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  const auto sixty_fourths = static_cast<Duration::rep>(noise * golden_ratio >> 59);
  return ceiling - ceiling / 64 * sixty_fourths;
}

}  // namespace troupe::net
