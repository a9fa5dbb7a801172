#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>

#include "troupe/core/bytes.hpp"
#include "troupe/net/error.hpp"

// The messages that a connection sends. Each owns its contents, so it is safe to keep, to forward
// and to hold across `co_await`. Its `connection` equals the `id()` of the one that sent it.

namespace troupe::net {

/// Never used twice in a process.
enum class ConnectionId : std::uint64_t {};

/// The next bytes of the stream, cut wherever the network cut them.
struct Data {
  Bytes content;
  ConnectionId connection{};

  const Bytes& bytes() const { return content; }
  std::string_view text() const { return content.view(); }
};

/// One line, without its LF or CRLF.
struct Line {
  Bytes content;
  ConnectionId connection{};

  const Bytes& bytes() const { return content; }
  std::string_view text() const { return content.view(); }
};

/// One payload, without its length.
struct Frame {
  Bytes content;
  ConnectionId connection{};

  const Bytes& bytes() const { return content; }
  std::string_view text() const { return content.view(); }
};

/// A line was skipped for its length, and reading goes on after it. An actor that does not handle
/// this gets `Closed` instead.
struct LineTooLong {
  static constexpr Error if_unhandled = Error::line_too_long;

  std::size_t max_bytes = 0;
  ConnectionId connection{};
};

/// Comes once, after all data. With no `error` it is end of input, and writing still works.
struct Closed {
  std::error_code error;
  std::string reason;  ///< the error in words, for a log
  ConnectionId connection{};
};

}  // namespace troupe::net
