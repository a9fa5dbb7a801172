#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "troupe/cluster/wire/codec.hpp"

namespace troupe::cluster::wire {

inline constexpr std::uint64_t version = 1;
/// The server's default limit, less room for headers.
inline constexpr std::size_t max_frame_bytes = (1 << 20) - 256;

/// `[version, tag, body, id]`. The tag is a message's type or a reply's outcome.
struct Frame {
  std::string_view tag;
  const Value* body = nullptr;
  std::uint64_t id = 0;  ///< pairs an ask with its reply; zero if none is wanted
};

/// Appends a frame. If that is too large or deep it throws `LimitReached`, and appends nothing.
void write_frame(std::string& output, std::string_view tag, Body body, std::uint64_t id = 0,
                 std::size_t max_bytes = max_frame_bytes);

/// Keeps its memory from one frame to the next.
class Parser {
 public:
  /// Takes the first frame off `input`, or throws `Unreadable`. The frame is valid until the next
  /// call, and while the input's bytes are.
  Frame take(std::string_view& input);

 private:
  std::vector<Value> values_;
};

template <Message M>
std::string encode(const M& message) {
  std::string output;
  write_frame(output, message_name<M>, Body::of(message));
  return output;
}

[[noreturn]] void throw_unknown_type(std::string_view tag);

template <Message M>
M decode(std::string_view input) {
  Parser parser;
  const Frame frame = parser.take(input);
  if (frame.tag != message_name<M>) throw_unknown_type(frame.tag);
  return read<M>(*frame.body);
}

}  // namespace troupe::cluster::wire
