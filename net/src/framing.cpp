#include "troupe/net/framing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "troupe/timers/misuse.hpp"

namespace troupe::net {
namespace {

/// Returns whether it can tell yet.
bool skip_byte_order_mark(Input& input) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  if (input.view().starts_with(mark)) {
    input.skip(mark.size());
    return true;
  }
  return !mark.starts_with(input.view()) || input.has_ended();
}

/// Returns whether it reached the end of the line.
bool skip_rest_of_line(Input& input) {
  const std::size_t newline = input.view().find('\n');
  input.skip(newline == std::string_view::npos ? input.size() : newline + 1);
  return newline != std::string_view::npos;
}

void check_prefix_width(const LengthPrefixed& framer) {
  if (framer.prefix_bytes < 1 || framer.prefix_bytes > sizeof(std::uint64_t)) {
    throw Misuse("LengthPrefixed::prefix_bytes must be from 1 to 8");
  }
}

void check_frame_length(const LengthPrefixed& framer, std::uint64_t length) {
  const std::uint64_t expressible = UINT64_MAX >> (64 - 8 * framer.prefix_bytes);
  const std::uint64_t limit = std::min<std::uint64_t>(framer.max_bytes, expressible);
  if (length > limit) {
    throw std::system_error(Error::frame_too_long,
                            fmt::format("{} bytes, where the limit is {}", length, limit));
  }
}

}  // namespace

std::optional<Data> Chunks::next(Input& input) const {
  constexpr std::size_t max_chunk_bytes = std::size_t{64} * 1024;
  if (input.size() == 0) return std::nullopt;
  return Data{input.take(max_chunk_bytes), input.connection()};
}

std::optional<std::variant<Line, LineTooLong>> Lines::next(Input& input) {
  if (!progress.is_past_start && !skip_byte_order_mark(input)) return std::nullopt;
  progress.is_past_start = true;
  if (progress.is_skipping) progress.is_skipping = !skip_rest_of_line(input);
  if (input.size() == 0) return std::nullopt;

  const std::size_t newline = input.view().find('\n', progress.searched);
  const std::string_view line = input.view().substr(0, newline);
  const std::size_t length = line.size() - (line.ends_with('\r') ? 1 : 0);
  progress.searched = 0;
  if (length > max_bytes) {
    progress.is_skipping = !skip_rest_of_line(input);
    return LineTooLong{max_bytes, input.connection()};
  }
  if (newline == std::string_view::npos && !input.has_ended()) {
    progress.searched = line.size();
    return std::nullopt;
  }
  Bytes content = input.take(length);
  input.skip(line.size() - length + 1);
  return Line{std::move(content), input.connection()};
}

std::optional<Frame> LengthPrefixed::next(Input& input) const {
  check_prefix_width(*this);
  if (input.size() < prefix_bytes) return std::nullopt;
  std::uint64_t length = 0;
  for (const unsigned char byte : input.view().substr(0, prefix_bytes)) length = length << 8 | byte;
  check_frame_length(*this, length);
  if (input.size() - prefix_bytes < length) return std::nullopt;
  input.skip(prefix_bytes);
  return Frame{input.take(length), input.connection()};
}

Bytes LengthPrefixed::frame(std::string_view payload) const {
  check_prefix_width(*this);
  check_frame_length(*this, payload.size());
  ByteBuffer framed;
  char* prefix = framed.prepare(prefix_bytes + payload.size());
  for (std::size_t index = 0; index < prefix_bytes; ++index) {
    prefix[prefix_bytes - 1 - index] = static_cast<char>(payload.size() >> (8 * index));
  }
  framed.commit(prefix_bytes);
  framed.append(payload);
  return framed.take();
}

}  // namespace troupe::net
