#pragma once

#include "stream/stream.hpp"
#include "troupe/net/connection.hpp"

namespace troupe::detail {

/// A connection over one end of a pipe. One that brings new work pauses as an accepted one does:
/// for an overload, and at shutdown.
inline net::Connection pipe_connection(Handle end, Direction direction, bool brings_work) {
  const net::Address nowhere;
  const StreamRef stream{new Stream(std::move(end),
                                    std::make_shared<StreamSettings>(net::ConnectionOptions{}),
                                    brings_work ? nullptr : &nowhere)};
  stream->use_as_pipe(direction);
  return net::Connection{stream};
}

}  // namespace troupe::detail
