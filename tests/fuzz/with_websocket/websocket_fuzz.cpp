// Frames parse alike however they are cut, keep to their limits, and survive being framed again.
// The same bytes, read as a URL, can add nothing to a request.

#include <fmt/format.h>

#include "../pieces.hpp"
#include "with_websocket/frames.hpp"
#include "with_websocket/text.hpp"
#include "with_websocket/url.hpp"

namespace {

using namespace troupe;
using detail::Opcode;

constexpr std::size_t limit = 300;

void check_message(const detail::WebSocketUnit& message) {
  if (message.payload.size() > limit) std::abort();
  if (message.opcode == Opcode::text && !detail::is_utf8(message.payload.view())) std::abort();
  ByteBuffer wire;
  append_frame(wire, message.opcode, message.payload.view(), detail::FrameMask{'m', 'a', 's', 'k'});
  net::Input input{wire};
  if (detail::FrameParser{true, limit}.next(input).value().payload != message.payload) std::abort();
}

void check_url(std::string_view text) try {
  const detail::WebSocketUrl url = detail::parse_websocket_url(fmt::format("ws://{}", text));
  if ((url.host + url.target).find_first_of(" \r\n") != std::string::npos) std::abort();
} catch (const std::invalid_argument&) {  // which is how it refuses
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const bool is_server : {true, false}) {
    fuzz::require_one_story(data, size, [is_server] {
      return [parser = detail::FrameParser{is_server, limit}](net::Input& input,
                                                              std::string& story) mutable {
        const auto unit = parser.next(input);
        if (!unit) return false;
        if (unit->opcode < Opcode::close) check_message(*unit);
        story += fmt::format("<{}:{}>", static_cast<int>(unit->opcode), unit->payload.view());
        return true;
      };
    });
  }
  check_url({reinterpret_cast<const char*>(data), size});
  return 0;
}
