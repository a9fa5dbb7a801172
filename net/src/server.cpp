#include "troupe/net/server.hpp"

#include <fmt/format.h>

#include "listeners.hpp"
#include "socket_error.hpp"
#include "troupe/net/connect.hpp"

namespace troupe::net {

Task<Server> Server::open(ServeOptions options, std::unique_ptr<detail::Acceptor> acceptor) {
  const Address asked = options.address;
  const std::vector<Address> candidates = co_await resolve(asked);
  Server server;
  server.listeners_.reset(new detail::Listeners(std::move(options), std::move(acceptor)));
  std::optional<Endpoint> first;
  for (const Address& candidate : candidates) {
    Endpoint local = *candidate.endpoint();
    if (first) local.port = first->port;
    try {
      const Endpoint bound = server.listeners_->add(local);
      if (!first) first = bound;
    } catch (const std::system_error& failure) {
      // `localhost` names ::1 even where IPv6 is off.
      const bool is_absent = failure.code() == std::errc::address_not_available ||
                             failure.code() == std::errc::address_family_not_supported;
      if (is_absent && (first || candidate != candidates.back())) continue;
      const bool says_more = failure.code() == std::errc::filename_too_long;
      throw detail::SocketError(
          failure.code(),
          fmt::format("cannot listen on {}: {}", asked,
                      says_more ? failure.what() : detail::describe_socket_error(failure.code())));
    }
  }
  server.address_ = first.value();
  co_return server;
}

std::size_t Server::connections() const { return listeners_ ? listeners_->connections() : 0; }

void Server::Closer::operator()(detail::Listeners* listeners) const noexcept {
  detail::Listeners::destroy(std::unique_ptr<detail::Listeners>{listeners});
}

}  // namespace troupe::net
