#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <system_error>

#include "troupe/core/bytes.hpp"
#include "troupe/core/driver_kind.hpp"
#include "troupe/core/endpoint.hpp"
#include "troupe/core/handle.hpp"

namespace troupe {

/// How much of a send went out: bytes of a stream, or whole datagrams.
struct Sent {
  std::size_t count = 0;
  std::error_code error;
};

struct OutgoingDatagram {
  Endpoint to;
  Bytes bytes;
};

struct Pipe {
  Handle read_end;
  Handle write_end;
};

enum class Direction : std::uint8_t { read, write };

enum class SocketOption : std::uint8_t {
  no_delay,
  keep_alive_seconds,  ///< of silence before the first probe; 0 turns probes off
  reset_on_close,
  send_buffer_bytes,
  receive_buffer_bytes,
  broadcast,
};

/// Gets a channel's completions, only ever from `Driver::dispatch`. A callback may call the driver,
/// also to close its own channel, and must not throw. A view is valid until the callback returns.
class IoObserver {
 public:
  virtual void on_accepted(Handle /*stream*/) {}
  virtual void on_connected(Handle /*stream, unless there is an error*/, std::error_code) {}
  virtual void on_received(std::string_view /*never empty*/) {}
  virtual void on_datagram(std::string_view /*bytes*/, const Endpoint& /*from*/) {}
  /// `start_input` is over until called again. No error means end of input.
  virtual void on_input_ended(std::error_code) {}
  virtual void on_sent(Sent) {}
  virtual void on_ready(Direction) {}

 protected:
  ~IoObserver() = default;
};

/// A handle that is attached to a driver. The driver owns it, and derives its own state from it.
struct IoChannel {
  Handle handle;
  IoObserver* observer = nullptr;  ///< null once closed
};

/// A shard's I/O, shaped as completions, so that what is above it is the same on a reactor, on a
/// proactor and in simulation. Only its shard's thread may use it, except for `wake`. Errors
/// compare equal to `std::errc` values; a call that returns a new object throws std::system_error.
/// Close every channel before destroying the driver.
class Driver {
 public:
  /// A send takes at most this many pieces or datagrams; the rest are left for the next.
  static constexpr std::size_t max_send_pieces = 64;

  Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  virtual DriverKind kind() const = 0;

  // The loop.

  /// Submits what is pending and gathers events. Zero only polls; no timeout waits for an event or
  /// a `wake`. It may return early. The result says whether `dispatch` has anything to do.
  virtual bool wait(std::optional<std::chrono::nanoseconds> timeout) = 0;
  /// Runs a bounded number of the gathered completions, and returns how many.
  virtual std::size_t dispatch() = 0;
  /// Ends the current or the next `wait`. Safe from any thread and from a signal handler.
  virtual void wake() = 0;
  /// Something is ready, or needs submitting: call `wait` and `dispatch` before sleeping.
  bool has_completions() const { return has_completions_; }
  /// If not, no event can come, and the loop need not poll.
  bool is_watching() const { return channel_count_ != 0; }

  // Handles, which belong to no shard yet.

  /// Accepted streams inherit the listener's options. A Unix socket's file is replaced if nobody
  /// listens on it, and removed with the listener.
  virtual Handle listen(const Endpoint& local) = 0;
  virtual Handle open_datagram(const Endpoint& local) = 0;
  /// Both ends are in blocking mode, so either suits a child process.
  virtual Pipe open_pipe() = 0;
  /// A pipe that gets one byte, the signal's number, for each of these signals. They have their
  /// former handlers back once no such pipe is open.
  virtual Handle open_signals(std::span<const int> numbers) = 0;

  /// A failure changes nothing; Unix sockets refuse the options of TCP.
  virtual std::error_code set_option(const Handle& socket, SocketOption option, int value) = 0;
  virtual std::optional<Endpoint> local_endpoint(const Handle& socket) = 0;
  virtual std::optional<Endpoint> remote_endpoint(const Handle& socket) = 0;
  /// What was sent over TCP but has not yet reached the peer; 0 if the system cannot tell.
  virtual std::size_t unacknowledged_bytes(const Handle& /*stream*/) { return 0; }
  virtual NameLookup name_lookup() const = 0;

  // Channels.

  /// Binds `handle` to this shard for good.
  virtual IoChannel& attach(Handle handle, IoObserver& observer) = 0;
  /// Ends in `on_connected`, with a handle that is not attached. The channel stands for the attempt
  /// alone, and is closed as any other: before that to cancel, or afterwards.
  virtual IoChannel& connect(const Endpoint& remote, IoObserver& observer) = 0;
  /// Cancels what is pending and closes the handle. The observer hears nothing more.
  virtual void close(IoChannel& channel) = 0;

  /// Accepts or receives, as suits the handle's kind, until `stop_input` or `on_input_ended`.
  virtual void start_input(IoChannel& channel) = 0;
  /// What a proactor has taken from the kernel by the time it stops is still delivered.
  virtual void stop_input(IoChannel& channel) = 0;

  /// Sends a prefix of `pieces`, none of them empty, to a stream or a pipe, never raising SIGPIPE.
  /// With no result, it comes in `on_sent`, where a count of 0 means "try again"; until then the
  /// driver keeps its own references to the bytes, and the channel takes no other send.
  virtual std::optional<Sent> send(IoChannel& channel, std::span<const Bytes> pieces) = 0;
  /// As `send`. An error belongs to the first datagram that was not sent.
  virtual std::optional<Sent> send_datagrams(IoChannel& channel,
                                             std::span<const OutgoingDatagram> datagrams) = 0;
  /// Gives a stream's peer end of input. No send may be pending.
  virtual std::error_code shutdown_write(IoChannel& channel) = 0;

  /// One `on_ready`, when a foreign handle can be read or written, or has failed.
  virtual void await_ready(IoChannel& channel, Direction direction) = 0;

 protected:
  bool has_completions_ = false;
  std::size_t channel_count_ = 0;  ///< includes closed ones that the kernel has yet to let go of
};

/// Call it on the thread that will use the driver. `automatic` is the one that TROUPE_DRIVER names,
/// or else the system's default. Throws, saying why, if the driver is not built or is refused.
std::unique_ptr<Driver> make_driver(DriverKind kind = DriverKind::automatic);

}  // namespace troupe
