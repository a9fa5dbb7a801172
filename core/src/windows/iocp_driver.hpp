#pragma once

#include <array>
#include <memory>
#include <vector>

#include "sockets/socket_address.hpp"
#include "windows/system_calls.hpp"
#include "windows/windows_driver.hpp"

namespace troupe::detail {

/// A driver on an I/O completion port.
///
/// A channel has at most one request with the kernel in each direction. Every request ends in
/// exactly one packet on the port, also if it fails at once or is cancelled, and holds its channel
/// and its buffers in memory until then.
class IocpDriver final : public WindowsDriver {
 public:
  ~IocpDriver() override;

  DriverKind kind() const override { return DriverKind::iocp; }
  bool wait(std::optional<std::chrono::nanoseconds> timeout) override;
  std::size_t dispatch() override;
  void wake() override;

  IoChannel& attach(Handle handle, IoObserver& observer) override;
  IoChannel& connect(const Endpoint& remote, IoObserver& observer) override;
  void close(IoChannel& channel) override;
  void start_input(IoChannel& channel) override;
  void stop_input(IoChannel& channel) override;
  std::optional<Sent> send(IoChannel& channel, std::span<const Bytes> pieces) override;
  std::optional<Sent> send_datagrams(IoChannel& channel,
                                     std::span<const OutgoingDatagram> datagrams) override;
  void await_ready(IoChannel& channel, Direction direction) override;

 private:
  static constexpr std::size_t read_bytes = std::size_t{64} * 1024;
  using ReadBuffer = std::array<char, read_bytes>;

  struct Channel;

  struct Request : OVERLAPPED {
    Channel* channel = nullptr;
    bool is_pending = false;
    DWORD refusal = 0;  ///< the error of a call that failed at once
  };

  /// Where the kernel puts input. A stream has none: it asks for no bytes, and reads on completion.
  struct Landing {
    ReadBuffer bytes;
    SocketAddress sender;
    DWORD flags = 0;
    Handle accepted;
  };

  /// A socket joins one port for good, and which one is not yet known while it connects. So that
  /// request ends in an event, and a thread of the system's posts the packet.
  struct Attempt {
    HANDLE port = nullptr;
    Handle event;
    HANDLE registration = nullptr;
  };

  struct Channel : IoChannel {
    Request input{};
    Request output{};
    std::unique_ptr<Landing> landing;
    std::unique_ptr<Attempt> attempt;
    std::vector<Bytes> sending;
    bool wants_input = false;
    int holds = 1;  ///< its owner, and each request
  };

  // iocp_driver.cpp
  Channel& add_channel(Handle handle, IoObserver& observer);
  void begin(Request& request, Channel& channel);
  /// Takes the result of the call that was given `request`.
  void note_start(Request& request, bool has_succeeded);
  void refuse(Request& request, DWORD error);
  void complete(Request& request);
  static DWORD error_of(Request& request);
  void release(Channel& channel);

  /// Winsock gives out some of its functions only by their GUID.
  template <class Function>
  static Function extension(const Handle& socket, GUID id) {
    Function function = nullptr;
    DWORD returned = 0;
    ::WSAIoctl(socket_of(socket), SIO_GET_EXTENSION_FUNCTION_POINTER, &id, sizeof id, &function,
               sizeof function, &returned, nullptr, nullptr);
    return function;
  }

  // iocp_input.cpp
  void request_input(Channel& channel);
  bool request_accept(Channel& channel);
  void finish_input(Channel& channel, DWORD error, std::size_t count);
  static void finish_accept(Channel& channel, DWORD error);
  static void finish_datagrams(Channel& channel, DWORD error, std::size_t count);
  void read_stream(Channel& channel);
  static void end_input(Channel& channel, DWORD error);

  // iocp_output.cpp
  static void finish_output(Channel& channel, DWORD error, std::size_t count);

  Handle port_ = own_object(::CreateIoCompletionPort(INVALID_HANDLE_VALUE, nullptr, 0, 1),
                            HandleKind::foreign, "cannot start the IOCP driver");
  std::array<OVERLAPPED_ENTRY, 256> packets_{};
  ULONG packet_count_ = 0;
  std::size_t pending_requests_ = 0;
  std::unique_ptr<ReadBuffer> read_buffer_ = std::make_unique_for_overwrite<ReadBuffer>();
};

}  // namespace troupe::detail
