#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <system_error>

namespace troupe::net {

class Address;

/// What a filter can do to its connection. None of these calls runs an actor or the filter.
class Wire {
 public:
  /// The handshake is done. Until then, what the application writes is kept back.
  virtual void establish() = 0;
  /// To the peer.
  virtual void send(std::string_view bytes) = 0;
  /// To the application.
  virtual void deliver(std::string_view bytes) = 0;
  /// The application's input ends, without error.
  virtual void end_input() = 0;
  /// Ends both directions with this error. What was passed to `send` still goes out, and the filter
  /// is not called again.
  virtual void fail(std::error_code error, std::string reason) = 0;

 protected:
  ~Wire() = default;
};

/// Transforms the bytes under a connection, as TLS does. It is started, used and destroyed on the
/// connection's shard, and must not throw.
class Filter {
 public:
  virtual ~Filter() = default;

  /// Called first. `wire` outlives the filter, which may also use it from an alarm of its own.
  virtual void start(Wire& wire) = 0;
  /// From the peer.
  virtual void on_input(std::string_view bytes) = 0;
  /// The peer has closed. It must answer with `end_input` or `fail`, unless it already has.
  virtual void on_input_ended() = 0;
  /// From the application, gathered over a turn. It must take all of it.
  virtual void on_output(std::string_view bytes) = 0;
  /// The application has finished writing.
  virtual void on_output_ended() = 0;
};

/// Makes a filter for each connection. It is shared by all shards.
class FilterFactory {
 public:
  virtual ~FilterFactory() = default;
  /// `dialled` is what was passed to `connect`, or null for an accepted connection.
  virtual std::unique_ptr<Filter> make(const Address* dialled) const = 0;
};

}  // namespace troupe::net
