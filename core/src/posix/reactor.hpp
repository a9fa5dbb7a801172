#pragma once

#include <sys/uio.h>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "posix/posix_driver.hpp"

namespace troupe::detail {

/// Turns readiness into completions: it makes the system call once the system says that it will not
/// block. A driver supplies `set_interest`, `gather` and `wake`.
///
/// Readiness is level-triggered. Interest is widened at once, but narrowed only when an unwanted
/// event comes, so that stopping and starting input usually costs no system call.
class Reactor : public PosixDriver {
 public:
  ~Reactor() override;

  bool wait(std::optional<std::chrono::nanoseconds> timeout) override;
  std::size_t dispatch() override;

  IoChannel& attach(Handle handle, IoObserver& observer) final;
  IoChannel& connect(const Endpoint& remote, IoObserver& observer) final;
  void close(IoChannel& channel) override;
  void start_input(IoChannel& channel) final;
  void stop_input(IoChannel& channel) final;
  std::optional<Sent> send(IoChannel& channel, std::span<const Bytes> pieces) override;
  std::optional<Sent> send_datagrams(IoChannel& channel,
                                     std::span<const OutgoingDatagram> datagrams) final;
  void await_ready(IoChannel& channel, Direction direction) final;

 protected:
  using Interest = std::uint8_t;
  static constexpr Interest readable = 1;
  static constexpr Interest writable = 2;
  // For one dispatch. So little input is still in the cache when it is handled and answered.
  static constexpr std::size_t max_events = 256;
  static constexpr std::size_t max_bytes = std::size_t{128} * 1024;

  struct Source : IoChannel {
    Interest wanted = 0;
    Interest registered = 0;  ///< with the system
    Interest ready = 0;       ///< non-zero while it is in `ready_`
    bool connecting : 1 = false;
    bool always_ready : 1 = false;  ///< a file, which the system will not watch
    bool cancelling : 1 = false;    ///< free for the driver's use
    std::int16_t failure = 0;       ///< why the system will not watch it, if not for being a file
    std::uint16_t holds = 1;        ///< its owner, `ready_` and requests in the kernel
    std::uint32_t slot = 0;         ///< free for the driver's use
  };

  /// Tells the system what to report from now on, in place of `source.registered`. With no interest
  /// it must report nothing, not even errors. Returns 0 or an errno value, EPERM for a file.
  virtual int set_interest(Source& source, Interest interest) = 0;
  /// Waits, and calls `report` for each event. A failure or a hang-up counts in both directions.
  virtual void gather(std::optional<std::chrono::nanoseconds> timeout) = 0;

  void report(Source& source, Interest ready);
  /// Adds to what is wanted, and makes sure that all of that is registered.
  void want(Source& source, Interest interest);
  /// Makes the system calls and callbacks for those of the directions that are still wanted.
  void serve(Source& source, Interest ready);
  void end_input(Source& source, std::error_code error);
  /// Drops one hold. The last one frees the source.
  void release(Source& source);
  static bool is_transient_accept_error(int number);

  using Vectors = std::array<iovec, max_send_pieces>;
  static std::span<iovec> to_vectors(std::span<const Bytes> pieces, Vectors& vectors);

 private:
  static constexpr std::size_t read_bytes = std::size_t{64} * 1024;
  static constexpr std::size_t datagram_batch = 16;
  using ReadBuffer = std::array<char, read_bytes * datagram_batch>;

  void change_interest(Source& source, Interest interest);
  void serve_input(Source& source);
  void serve_output(Source& source);
  void accept_some(Source& source);
  void receive_once(Source& source);
  void receive_datagrams(Source& source);
  void finish_connecting(Source& source);
  std::optional<Sent> outcome_of_send(Source& source, ssize_t result);

  std::vector<Source*> ready_;
  std::size_t next_ready_ = 0;
  std::size_t gathered_ = 0;  // how much of `ready_` is served before the system is asked again
  std::size_t bytes_dispatched_ = 0;
  // Streams use only its start, and pages that are never touched cost nothing.
  std::unique_ptr<ReadBuffer> read_buffer_ = std::make_unique_for_overwrite<ReadBuffer>();
};

}  // namespace troupe::detail
