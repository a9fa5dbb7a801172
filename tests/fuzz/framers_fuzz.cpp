// However a stream is cut into pieces, a framer makes the same messages of it.

#include <cstdint>
#include <cstdlib>

#include "net/framing_transcript.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 3) return 0;
  const std::string_view stream{reinterpret_cast<const char*>(data) + 3, size - 3};
  const auto check = [&](auto framer) {
    using troupe::testing::transcript;
    if (transcript(framer, stream, 1U + data[0] % 16) != transcript(framer, stream, size)) {
      std::abort();
    }
  };
  check(troupe::net::Lines{.max_bytes = data[1]});
  check(troupe::net::LengthPrefixed{.max_bytes = data[1], .prefix_bytes = 1U + data[2] % 8});
  return 0;
}
