#include "troupe/net/connect.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "connect_attempt.hpp"
#include "stream/stream_hub.hpp"
#include "troupe/core/blocking.hpp"
#include "troupe/core/log.hpp"
#include "troupe/core/random.hpp"
#include "troupe/core/sleep.hpp"
#include "troupe/core/timeout.hpp"

namespace troupe::net {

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
  std::vector<Address> candidates = co_await resolve(address, options.timeout);
  Handle socket = co_await detail::connect_to_first(address, std::move(candidates), deadline);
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
  return random_source().between(ceiling / 2, ceiling);
}

}  // namespace troupe::net
