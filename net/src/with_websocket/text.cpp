#include "with_websocket/text.hpp"

#include <utf8.h>

#include <array>
#include <cstdint>
#include <cstring>

namespace troupe::detail {

std::size_t valid_utf8_length(std::string_view text) {
  const char* at = text.data();
  const char* end = at + text.size();
  for (std::uint64_t word = 0; end - at >= 8; at += 8) {
    std::memcpy(&word, at, sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  return static_cast<std::size_t>(utf8::find_invalid(at, end) - text.data());
}

// Every valid start can be completed with the lowest or with the highest continuation byte.
bool could_become_utf8(std::string_view start) {
  std::array<char, 4> whole{};
  if (start.size() >= whole.size()) return false;
  for (const char filler : {'\x80', '\xBF'}) {
    whole.fill(filler);
    start.copy(whole.data(), start.size());
    if (valid_utf8_length({whole.data(), whole.size()}) > start.size()) return true;
  }
  return false;
}

}  // namespace troupe::detail
