#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "troupe/core/task.hpp"
#include "troupe/net/address.hpp"
#include "troupe/net/filter.hpp"
#include "troupe/net/reader.hpp"
#include "troupe/net/stream_ref.hpp"
#include "troupe/timers/clock.hpp"

namespace troupe::net {
class Connection;
}

namespace troupe::detail {
/// Binds it to this shard.
const StreamRef& stream_of(net::Connection& connection);
}  // namespace troupe::detail

namespace troupe::net {

/// Writes to a connection that something else on the same shard owns. It can be copied, does not
/// keep the connection open, and does nothing once that takes no more output.
class Writer {
 public:
  Writer() = default;

  void write(std::string_view bytes) const;
  void write(Bytes bytes) const;
  bool is_writable() const;
  /// As `Connection::shutdown_write`.
  void shutdown_write() const;
  /// As `Connection::abort`, with this as the error in `Closed`.
  void abort(std::error_code error) const;

 private:
  friend class Connection;
  explicit Writer(detail::StreamRef stream) : stream_(std::move(stream)) {}

  detail::StreamRef stream_;
};

/// A TCP or Unix stream. It may move to another shard until its first I/O; from then on, using it
/// anywhere else throws `Misuse`. Destroying it flushes what was written and then closes it, and
/// none of its events arrive afterwards.
class Connection {
 public:
  Connection() = default;
  explicit Connection(detail::StreamRef stream) : stream_(std::move(stream)) {}
  Connection(Connection&&) noexcept = default;
  Connection& operator=(Connection other) noexcept {
    std::swap(stream_, other.stream_);
    return *this;
  }
  ~Connection();

  explicit operator bool() const { return static_cast<bool>(stream_); }
  /// As in each of its events. An empty connection has `ConnectionId{}`, which no event has.
  ConnectionId id() const;
  /// Nothing if the connection has already been reset or closed.
  std::optional<Address> remote_address() const;
  std::optional<Address> local_address() const;

  /// Sends what `framer` makes of the input to `actor`, which is on this shard, and then `Closed`.
  /// Call it again to change the framer or the actor; no input is lost.
  template <class A, Framer F = Chunks>
  void read(Ref<A> actor, F framer = {}) {
    set_reader(actor.id(), std::make_unique<detail::ActorReader<A, F>>(std::move(framer)));
  }

  /// Instead of `read`: the next bytes, or nothing at end of input. Throws std::system_error if the
  /// connection failed. Cancelling it loses nothing.
  Task<std::optional<Bytes>> receive();
  /// As `receive()`, for the next message of a framer that the caller keeps between calls.
  template <Framer F>
  Task<detail::Framed<F>> receive(F& framer) {
    return detail::pull_message(bound(), framer);
  }

  /// While paused, no input is delivered and none is taken from the peer.
  void pause_reading();
  void resume_reading();

  /// Never waits; output goes out when the turn ends. A view is copied, and `Bytes` are shared. If
  /// the connection has failed, which `Closed` and `drained` report, it does nothing.
  void write(std::string_view bytes);
  void write(Bytes bytes);
  /// Waits until the system has taken all that was written. Throws std::system_error if the
  /// connection failed, and `Timeout` if the peer takes nothing for as long as `patience`.
  Task<> drained(Delay patience = std::chrono::seconds{30});
  std::size_t unsent_bytes() const;
  bool is_writable() const;
  Writer writer();

  /// Flushes, then gives the peer end of input. Reading goes on.
  void shutdown_write();
  /// Drops all input and output, and resets the connection. `Closed` follows, if it has not come.
  void abort();

  /// Replaces the one that the connection was opened with.
  void set_idle_timeout(Delay limit);

  /// Passes all further bytes through `filter`, as after STARTTLS; also any that are still unread.
  void set_filter(std::unique_ptr<Filter> filter);
  /// Waits for the filter's handshake, if there is one. Throws std::system_error if it fails.
  Task<> established();

 private:
  friend const detail::StreamRef& detail::stream_of(Connection& connection);
  const detail::StreamRef& bound() const;
  void set_reader(Id actor, std::unique_ptr<detail::StreamReader> reader);

  detail::StreamRef stream_;
};

}  // namespace troupe::net
