#pragma once

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <optional>
#include <span>
#include <system_error>

#include "troupe/core/driver.hpp"

namespace troupe::detail {

inline std::error_code error_from(int number) { return {number, std::generic_category()}; }
inline std::error_code last_error() { return error_from(errno); }
inline bool should_retry(int number) { return number == EAGAIN || number == EINTR; }
inline int descriptor_of(const Handle& handle) { return static_cast<int>(handle.native()); }

/// Takes the result of a call that opens a descriptor. Where the host has closed a standard stream
/// and that number was used again, it moves the descriptor away.
int above_standard_streams(int descriptor);
/// Takes the result of a call that opens a descriptor, and throws if that failed.
Handle own_descriptor(int descriptor, HandleKind kind, const char* call);
void close_descriptor(NativeHandle descriptor) noexcept;
void set_nonblocking(int descriptor);
timespec to_timespec(std::chrono::nanoseconds duration);

/// As `writev`, but a pipe with no reader gives EPIPE alone, whatever the host does with SIGPIPE.
ssize_t write_without_sigpipe(int descriptor, std::span<const iovec> pieces);

// The rest differ between systems. They fail as system calls do, with -1 and errno. No descriptor
// is inherited by a child process, and no socket blocks.

int open_socket(int family, int type);
int accept_socket(int listener);
int open_pipe_ends(std::array<int, 2>& ends);
int set_keep_alive_delay(int socket, int seconds);
std::size_t count_unacknowledged(int socket);
int poll_precisely(std::span<pollfd> watched, std::optional<std::chrono::nanoseconds> timeout);

struct DatagramHeader {
  msghdr header;
  unsigned length;
};
int receive_datagram_batch(int socket, std::span<DatagramHeader> batch);
int send_datagram_batch(int socket, std::span<DatagramHeader> batch);

}  // namespace troupe::detail
