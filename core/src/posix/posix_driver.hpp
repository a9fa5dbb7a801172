#pragma once

#include "troupe/core/driver.hpp"

namespace troupe::detail {

/// The operations that never wait, and so are the same for every driver on a POSIX system.
class PosixDriver : public Driver {
 public:
  Handle listen(const Endpoint& local) final;
  Handle open_datagram(const Endpoint& local) final;
  Pipe open_pipe() final;
  Handle open_signals(std::span<const int> numbers) final;
  std::error_code set_option(const Handle& socket, SocketOption option, int value) final;
  std::optional<Endpoint> local_endpoint(const Handle& socket) final;
  std::optional<Endpoint> remote_endpoint(const Handle& socket) final;
  std::size_t unacknowledged_bytes(const Handle& stream) final;
  NameLookup name_lookup() const final;
  std::error_code shutdown_write(IoChannel& channel) final;
};

}  // namespace troupe::detail
