#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <variant>

#include "http/with_boost/parser.hpp"

namespace troupe::detail {

/// Frames the first line and the headers of a message, with their blank line. Throws `BadHttp`.
struct HeadFramer {
  std::optional<Bytes> next(net::Input& input);

  std::size_t max_bytes;
  std::size_t searched = 0;
};

/// A request has begun to arrive, and the rest of its head is awaited.
struct HeadAwaited {};

struct BodyAwaited {
  bool expects_continue;
};

/// Frames requests, and says when one stalls. After `BadHttp` it must not be called again.
class RequestFramer {
 public:
  using Event = std::variant<ParsedRequest, HeadAwaited, BodyAwaited, BadHttp>;

  RequestFramer(std::size_t max_head_bytes, std::size_t max_body_bytes)
      : max_bytes(max_head_bytes), head_{max_head_bytes}, max_body_bytes_(max_body_bytes) {}

  std::optional<Event> next(net::Input& input);

  std::size_t max_bytes;  ///< of input that it leaves unframed

 private:
  std::optional<Event> next_or_throw(net::Input& input);

  HeadFramer head_;
  std::size_t max_body_bytes_;
  std::unique_ptr<RequestParser> parser_;
  bool has_reported_wait_ = false;
};

}  // namespace troupe::detail
