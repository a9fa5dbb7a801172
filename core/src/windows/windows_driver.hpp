#pragma once

#include "troupe/core/driver.hpp"

namespace troupe::detail {

/// The operations that never wait, and so have nothing to do with a completion port.
class WindowsDriver : public Driver {
 public:
  WindowsDriver();

  Handle listen(const Endpoint& local) final;
  Handle open_datagram(const Endpoint& local) final;
  /// Only the read end can be attached.
  Pipe open_pipe() final;
  Handle open_signals(std::span<const int> numbers) final;
  std::error_code set_option(const Handle& socket, SocketOption option, int value) final;
  std::optional<Endpoint> local_endpoint(const Handle& socket) final;
  std::optional<Endpoint> remote_endpoint(const Handle& socket) final;
  NameLookup name_lookup() const final;
  std::error_code shutdown_write(IoChannel& channel) final;

 protected:
  static Handle open_bound_socket(const Endpoint& local, HandleKind kind);
};

}  // namespace troupe::detail
