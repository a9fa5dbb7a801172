#pragma once

#include <string>
#include <string_view>
#include <system_error>
#include <variant>
#include <vector>

#include "troupe/net/framing.hpp"

namespace troupe::testing {

inline std::string describe_frame(const net::Line& line) { return line.content.to_string(); }
inline std::string describe_frame(const net::Frame& frame) { return frame.content.to_string(); }
inline std::string describe_frame(const net::LineTooLong& /*skipped*/) { return "<too long>"; }
template <class... Kinds>
std::string describe_frame(const std::variant<Kinds...>& message) {
  return std::visit([](const auto& kind) { return describe_frame(kind); }, message);
}

/// All that a framer makes of `stream`, when it arrives in pieces of this size.
template <net::Framer F>
std::vector<std::string> transcript(F framer, std::string_view stream, std::size_t piece_bytes) {
  std::vector<std::string> messages;
  ByteBuffer arrived;
  try {
    for (bool has_ended = false; !has_ended;) {
      has_ended = stream.empty();
      const std::string_view piece = stream.substr(0, piece_bytes);
      arrived.append(piece);
      stream.remove_prefix(piece.size());
      net::Input input{arrived, has_ended};
      while (auto message = framer.next(input)) messages.push_back(describe_frame(*message));
    }
    if (!arrived.empty()) messages.emplace_back("<truncated>");
  } catch (const std::system_error&) {
    messages.emplace_back("<refused>");
  }
  return messages;
}

}  // namespace troupe::testing
