#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <variant>

#include "troupe/core/bytes.hpp"
#include "troupe/net/events.hpp"

namespace troupe::net {

/// What has arrived and is not yet framed. Whatever a framer leaves is there for its next call.
class Input {
 public:
  explicit Input(ByteBuffer& bytes, bool has_ended = false, ConnectionId connection = {})
      : bytes_(bytes), has_ended_(has_ended), connection_(connection) {}

  /// Valid until the next `take` or `skip`.
  std::string_view view() const { return bytes_.view(); }
  std::size_t size() const { return bytes_.size(); }
  /// The peer has finished, without error: nothing will follow what is here.
  bool has_ended() const { return has_ended_; }
  ConnectionId connection() const { return connection_; }

  /// Removes the first `count` bytes, without copying them.
  Bytes take(std::size_t count) { return bytes_.take(count); }
  void skip(std::size_t count) { bytes_.discard(count); }

 private:
  ByteBuffer& bytes_;
  bool has_ended_;
  ConnectionId connection_;
};

/// Cuts a stream into messages. `next` gives an optional message, or an optional std::variant of
/// several kinds; nothing means that it needs more input. It is called just before each message is
/// handled, so a handler can change framers without losing a byte.
///
/// To refuse the input it throws, and the actor gets `Closed` with the exception's text, and with
/// its code if it is a std::system_error. Bytes left over at end of input are an error too.
template <class F>
concept Framer = std::move_constructible<F> && requires(F framer, Input& input) {
  { framer.next(input).has_value() } -> std::same_as<bool>;
};

/// Delivers `Data` as it comes.
struct Chunks {
  std::optional<Data> next(Input& input) const;
};

/// Delivers each `Line`, also a last one with no ending, and `LineTooLong`. A UTF-8 byte order mark
/// before the first line is dropped.
struct Lines {
  std::size_t max_bytes = std::size_t{64} * 1024;  ///< not counting the line's ending

  std::optional<std::variant<Line, LineTooLong>> next(Input& input);

  /// The framer's own. It is public only so that `Lines{.max_bytes = n}` compiles.
  struct {
    std::size_t searched = 0;
    bool is_skipping = false;
    bool is_past_start = false;
  } progress{};
};

/// Delivers a `Frame` for each payload that follows its length, an unsigned big-endian number.
struct LengthPrefixed {
  std::size_t max_bytes = std::size_t{16} * 1024 * 1024;
  std::size_t prefix_bytes = 4;  ///< 1 to 8

  std::optional<Frame> next(Input& input) const;

  /// The length and the payload, ready to write. Throws std::system_error if it is too long.
  Bytes frame(std::string_view payload) const;
};

}  // namespace troupe::net
