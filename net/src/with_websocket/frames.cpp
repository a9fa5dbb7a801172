#include "with_websocket/frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "socket_error.hpp"
#include "with_websocket/text.hpp"

namespace troupe::detail {
namespace {

using net::CloseCode;

constexpr unsigned final_bit = 0x80;
constexpr unsigned reserved_bits = 0x70;
constexpr unsigned opcode_bits = 0x0f;
constexpr unsigned mask_bit = 0x80;
constexpr unsigned two_length_bytes_follow = 126;
constexpr unsigned eight_length_bytes_follow = 127;

void append_masked(ByteBuffer& into, std::string_view bytes, FrameMask mask) {
  if (bytes.empty()) return;
  char* out = into.prepare(bytes.size());
  std::uint32_t half = 0;
  std::memcpy(&half, mask.data(), sizeof half);
  const std::uint64_t wide = std::uint64_t{half} << 32 | half;
  std::size_t at = 0;
  for (std::uint64_t word = 0; bytes.size() - at >= sizeof word; at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    word ^= wide;
    std::memcpy(out + at, &word, sizeof word);
  }
  for (; at < bytes.size(); ++at) out[at] = static_cast<char>(bytes[at] ^ mask[at % mask.size()]);
  into.commit(bytes.size());
}

std::uint64_t read_big_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return number;
}

void require_protocol(bool holds, const char* otherwise) {
  if (!holds) throw SocketError(CloseCode::protocol_error, otherwise);
}

void require_valid_text(bool holds) {
  if (!holds) throw SocketError(CloseCode::invalid_text, "text is not valid UTF-8");
}

WebSocketUnit control_unit(Opcode opcode, std::string_view masked, FrameMask mask) {
  ByteBuffer payload;
  append_masked(payload, masked, mask);
  if (opcode != Opcode::close || payload.empty()) return {opcode, payload.take()};
  const auto code = static_cast<CloseCode>(read_big_endian(payload.take(2).view()));
  require_protocol(may_be_sent(code), "a close frame has a bad code");
  require_valid_text(is_utf8(payload.view()));
  return {opcode, payload.take(), code};
}

}  // namespace

bool may_be_sent(CloseCode code) {
  const auto number = static_cast<unsigned>(code);
  return (number >= 1000 && number <= 1003) || (number >= 1007 && number <= 1014) ||
         (number >= 3000 && number <= 4999);
}

void append_frame(ByteBuffer& wire, Opcode opcode, std::string_view payload,
                  std::optional<FrameMask> mask) {
  const std::uint64_t size = payload.size();
  const std::size_t length_bytes = size <= max_control_payload ? 0 : size <= UINT16_MAX ? 2 : 8;
  const std::uint64_t short_length = length_bytes == 0   ? size
                                     : length_bytes == 2 ? two_length_bytes_follow
                                                         : eight_length_bytes_follow;
  char* header = wire.prepare(2 + length_bytes + sizeof(FrameMask) + payload.size());
  header[0] = static_cast<char>(final_bit | static_cast<unsigned>(opcode));
  header[1] = static_cast<char>((mask ? mask_bit : 0) | short_length);
  for (std::size_t index = 0; index < length_bytes; ++index) {
    header[1 + length_bytes - index] = static_cast<char>(size >> (8 * index));
  }
  wire.commit(2 + length_bytes);
  if (mask) {
    wire.append({mask->data(), mask->size()});
    append_masked(wire, payload, *mask);
  } else {
    wire.append(payload);
  }
}

std::optional<FrameParser::Header> FrameParser::peek_header(std::string_view bytes) const {
  if (bytes.size() < 2) return std::nullopt;
  const auto first = static_cast<unsigned char>(bytes[0]);
  const auto second = static_cast<unsigned char>(bytes[1]);
  const auto opcode = static_cast<Opcode>(first & opcode_bits);
  const bool is_final = (first & final_bit) != 0;
  const unsigned length = second & ~mask_bit;
  require_protocol((first & reserved_bits) == 0, "a frame uses an extension that was not agreed");
  require_protocol(((second & mask_bit) != 0) == expects_masks_,
                   expects_masks_ ? "a client's frame has no mask" : "a server's frame has a mask");
  if (opcode > Opcode::binary) {
    require_protocol(opcode >= Opcode::close && opcode <= Opcode::pong, "an opcode is unknown");
    require_protocol(is_final && length <= max_control_payload,
                     "a control frame is fragmented or too long");
  }

  const std::size_t length_bytes = length == eight_length_bytes_follow ? 8
                                   : length == two_length_bytes_follow ? 2
                                                                       : 0;
  Header header{opcode, is_final, 2 + length_bytes + (expects_masks_ ? 4 : 0), length, {}};
  if (bytes.size() < header.size) return std::nullopt;
  if (length_bytes != 0) header.payload_size = read_big_endian(bytes.substr(2, length_bytes));
  require_protocol(header.payload_size <= INT64_MAX, "a frame's length has its top bit set");
  if (expects_masks_) bytes.copy(header.mask.data(), header.mask.size(), 2 + length_bytes);
  return header;
}

void FrameParser::begin_data_frame(const Header& header) {
  const bool is_continuation = header.opcode == Opcode::continuation;
  require_protocol(is_continuation == (message_opcode_ != Opcode::continuation),
                   is_continuation ? "a fragment continues nothing"
                                   : "a message begins before the last has ended");
  if (header.payload_size > max_message_bytes_ - message_.size()) {
    throw SocketError(CloseCode::too_big,
                      fmt::format("a message exceeds the limit of {} bytes", max_message_bytes_));
  }
  if (!is_continuation) message_opcode_ = header.opcode;
  payload_left_ = static_cast<std::size_t>(header.payload_size);
  mask_ = header.mask;
  is_final_frame_ = header.is_final;
  is_in_frame_ = true;
}

void FrameParser::take_payload(net::Input& input) {
  const std::size_t count = std::min(payload_left_, input.size());
  append_masked(message_, input.view().substr(0, count), mask_);
  input.skip(count);
  payload_left_ -= count;
  is_in_frame_ = payload_left_ != 0;
  if (is_in_frame_) std::rotate(mask_.begin(), mask_.begin() + count % mask_.size(), mask_.end());
  if (message_opcode_ != Opcode::text) return;

  checked_bytes_ += valid_utf8_length(message_.view().substr(checked_bytes_));
  const std::string_view unchecked = message_.view().substr(checked_bytes_);
  const bool has_more = is_in_frame_ || !is_final_frame_;
  require_valid_text(unchecked.empty() || (has_more && could_become_utf8(unchecked)));
}

std::optional<WebSocketUnit> FrameParser::next(net::Input& input) {
  while (true) {
    if (!is_in_frame_) {
      const std::optional<Header> header = peek_header(input.view());
      if (!header) return std::nullopt;
      if (header->opcode >= Opcode::close) {
        const auto size = static_cast<std::size_t>(header->payload_size);
        if (input.size() < header->size + size) return std::nullopt;
        input.skip(header->size);
        return control_unit(header->opcode, input.take(size).view(), header->mask);
      }
      begin_data_frame(*header);
      input.skip(header->size);
    }
    take_payload(input);
    if (is_in_frame_) return std::nullopt;
    if (is_final_frame_) {
      checked_bytes_ = 0;
      return WebSocketUnit{std::exchange(message_opcode_, Opcode::continuation), message_.take()};
    }
  }
}

}  // namespace troupe::detail
