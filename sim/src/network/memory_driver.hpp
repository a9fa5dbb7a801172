#pragma once

#include <atomic>

#include "network/network.hpp"
#include "troupe/core/driver.hpp"
#include "troupe/timers/list.hpp"

namespace troupe::detail {

/// One shard's view of the in-memory network. It is shaped as a reactor, and never waits.
class MemoryDriver final : public Driver {
 public:
  explicit MemoryDriver(Network& network) : network_(network) {}

  /// Whether anything has tried to wake its shard since the last call.
  bool take_wake_up() {
    return is_woken_.load(std::memory_order_relaxed) && is_woken_.exchange(false);
  }

  DriverKind kind() const override { return DriverKind::automatic; }
  bool wait(std::optional<std::chrono::nanoseconds>) override { return has_completions_; }
  std::size_t dispatch() override;
  void wake() override { is_woken_.store(true, std::memory_order_relaxed); }

  Handle listen(const Endpoint& local) override;
  Handle open_datagram(const Endpoint& local) override;
  Pipe open_pipe() override;
  Handle open_signals(std::span<const int> numbers) override;
  std::error_code set_option(const Handle& socket, SocketOption option, int value) override;
  std::optional<Endpoint> local_endpoint(const Handle& socket) override;
  std::optional<Endpoint> remote_endpoint(const Handle& socket) override;
  std::size_t unacknowledged_bytes(const Handle& stream) override;
  NameLookup name_lookup() const override { return &Network::look_up; }

  IoChannel& attach(Handle handle, IoObserver& observer) override;
  IoChannel& connect(const Endpoint& remote, IoObserver& observer) override;
  void close(IoChannel& channel) override;
  void start_input(IoChannel& channel) override;
  void stop_input(IoChannel& channel) override;
  std::optional<Sent> send(IoChannel& channel, std::span<const Bytes> pieces) override;
  std::optional<Sent> send_datagrams(IoChannel& channel,
                                     std::span<const OutgoingDatagram> datagrams) override;
  std::error_code shutdown_write(IoChannel& channel) override;
  void await_ready(IoChannel& channel, Direction direction) override;

 private:
  struct Channel final : IoChannel, SocketListener, Link<Channel> {
    Channel(MemoryDriver& owner, SocketPtr kernel) : driver(owner), socket(std::move(kernel)) {}
    ~Channel() = default;
    void on_change() override;
    [[nodiscard]] bool can_finish_connecting() const;
    [[nodiscard]] bool can_send_again() const;
    [[nodiscard]] bool can_take_input() const;

    MemoryDriver& driver;
    SocketPtr socket;
    bool is_connecting = false;
    bool wants_input = false;
    bool wants_room = false;
    bool was_full = false;  ///< at its last send of datagrams
  };

  void serve(Channel& channel);
  void serve_input(Channel& channel);

  Network& network_;
  List<Channel> ready_;
  std::atomic<bool> is_woken_ = false;
};

}  // namespace troupe::detail
