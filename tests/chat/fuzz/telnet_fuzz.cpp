// However the network cuts a client's bytes, they mean the same; and without telnet's commands they
// mean what they do to `net::Lines`.

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "protocol/telnet.hpp"

namespace {

namespace net = troupe::net;

std::string described(const net::Line& line) { return "line " + std::string{line.text()}; }
std::string described(const net::LineTooLong&) { return "too long"; }
std::string described(const chat::TelnetAnswer& answer) { return "answer " + answer.bytes; }

template <net::Framer F>
std::vector<std::string> framed(F framer, std::string_view bytes, std::size_t step) {
  std::vector<std::string> messages;
  troupe::ByteBuffer buffer;
  for (bool has_ended = false; !has_ended;) {
    has_ended = bytes.empty();
    const std::string_view piece = bytes.substr(0, step);
    buffer.append(piece);
    bytes.remove_prefix(piece.size());
    net::Input input{buffer, has_ended};
    while (const auto message = framer.next(input)) {
      messages.push_back(std::visit([](const auto& which) { return described(which); }, *message));
    }
  }
  if (!buffer.empty()) std::abort();
  return messages;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes{reinterpret_cast<const char*>(data), size};
  const auto whole = framed(chat::TelnetLines{}, bytes, size);
  if (whole != framed(chat::TelnetLines{}, bytes, 1)) std::abort();
  if (bytes.find_first_of("\xff\xf2") == std::string_view::npos &&
      whole != framed(net::Lines{.max_bytes = chat::max_line_bytes}, bytes, size)) {
    std::abort();
  }
  return 0;
}
