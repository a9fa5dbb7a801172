#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include "troupe/core/driver.hpp"
#include "troupe/timers/clock.hpp"

namespace troupe::detail {

/// Hears that a socket may have something to report.
class SocketListener {
 public:
  virtual void on_change() = 0;

 protected:
  ~SocketListener() = default;
};

/// What a kernel would keep for one socket. Its handle and the packets on their way share it.
struct VirtualSocket {
  struct Packet {
    Bytes bytes;
    Endpoint from{};
  };

  void notify() const {
    if (listener != nullptr) listener->on_change();
  }
  [[nodiscard]] bool is_tcp() const {
    return kind == HandleKind::stream && local.family != Endpoint::Family::local;
  }
  [[nodiscard]] const Endpoint& server() const { return is_accepted ? local : remote; }

  HandleKind kind = HandleKind::stream;
  Endpoint local{};
  Endpoint remote{};
  SocketListener* listener = nullptr;
  bool is_closed = false;

  std::deque<Packet> inbox{};
  std::size_t inbox_bytes = 0;
  std::deque<std::shared_ptr<VirtualSocket>> backlog{};  ///< of a listener
  std::vector<int> signals{};                            ///< that it is a pipe for

  // Of a stream.
  std::shared_ptr<VirtualSocket> peer{};  ///< until it is closed
  std::size_t bytes_under_way = 0;
  std::deque<std::function<void()>> arrivals{};  ///< of what it has sent, in order
  Instant stalled_until{};
  std::error_code error{};  ///< reported once
  bool is_accepted = false;
  bool is_connected = false;
  bool has_input_ended = false;
  bool has_output_ended = false;
  bool is_broken = false;  ///< has been reset, or has reset its peer
  bool resets_on_close = false;
};

using SocketPtr = std::shared_ptr<VirtualSocket>;

}  // namespace troupe::detail
