#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "troupe/net/connection.hpp"
#include "troupe/net/options.hpp"
#include "troupe/troupe.hpp"

namespace troupe {
namespace detail {

class Listeners;

class Acceptor {
 public:
  virtual ~Acceptor() = default;
  virtual void accept(net::Connection connection) = 0;
};

}  // namespace detail

namespace net {

/// Accepts connections on the shard that made it, until it is destroyed or shutdown begins. The
/// connections that it has accepted live on.
class [[nodiscard("destroying a Server stops accepting")]] Server {
 public:
  Server() = default;
  static Task<Server> open(ServeOptions options, std::unique_ptr<detail::Acceptor> acceptor);

  /// With the port that the system chose, if 0 was asked for.
  const Address& address() const { return address_; }
  std::uint16_t port() const { return address_.port(); }
  /// How many of its connections are open, on all shards.
  std::size_t connections() const;

 private:
  struct Closer {
    void operator()(detail::Listeners* listeners) const noexcept;
  };

  Address address_;
  std::unique_ptr<detail::Listeners, Closer> listeners_;
};

/// Listens, and calls `accept(Connection)` for each client, on this shard and outside any actor. A
/// name listens on all of its addresses. Throws std::system_error, naming the address.
template <std::invocable<Connection> Accept>
Task<Server> listen(ServeOptions options, Accept accept) {
  struct Calling final : detail::Acceptor {
    explicit Calling(Accept&& function) : call(std::move(function)) {}
    void accept(Connection connection) override { call(std::move(connection)); }
    Accept call;
  };
  return Server::open(std::move(options), std::make_unique<Calling>(std::move(accept)));
}

/// Listens, and spawns `A(Connection, args...)` for each client, on each shard in turn. Every actor
/// gets its own copy of the arguments.
template <class A, class... Args>
Task<Server> serve(ServeOptions options, Args&&... args) {
  static_assert(std::constructible_from<A, Connection, detail::Kept<Args>...>,
                "serve<A>(address, args...) needs a constructor A(net::Connection, args...)");
  return listen(std::move(options), [next = 0U, ... kept = detail::Kept<Args>(std::forward<Args>(
                                                    args))](Connection connection) mutable {
    spawn_on<A>(next, std::move(connection), std::as_const(kept)...);
    next = (next + 1) % shard_count();
  });
}

template <class A, class Where, class... Args>
  requires std::convertible_to<Where, Address>
Task<Server> serve(Where&& address, Args&&... args) {
  return serve<A>(ServeOptions{.address = std::forward<Where>(address)},
                  std::forward<Args>(args)...);
}

}  // namespace net
}  // namespace troupe
