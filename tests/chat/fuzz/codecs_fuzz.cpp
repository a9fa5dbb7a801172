// Whatever a client sends, in either protocol, others are shown one line that drives no terminal.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "protocol/json_codec.hpp"
#include "protocol/line_codec.hpp"

namespace {

chat::Event shown_for(const chat::Command& command) {
  using namespace chat::command;
  if (const auto* say = std::get_if<Say>(&command)) {
    return chat::Said{"room", {{.nick = "nick", .text = say->text}}};
  }
  if (const auto* msg = std::get_if<Msg>(&command)) return chat::Private{msg->to, msg->text};
  if (const auto* nick = std::get_if<Nick>(&command)) return chat::Renamed{nick->nick};
  if (const auto* join = std::get_if<Join>(&command)) return chat::Joined{join->room};
  if (const auto* invalid = std::get_if<Invalid>(&command)) return chat::Failure{invalid->reason};
  return chat::Notice{};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input{reinterpret_cast<const char*>(data), size};
  for (const chat::Command& command : {chat::parse_line(input), chat::parse_json(input)}) {
    const chat::Event event = shown_for(command);
    const std::string line = to_lines(event);
    const auto is_control = [](char c) { return (c >= 0 && c < ' ' && c != '\t') || c == 0x7f; };
    if (std::ranges::count_if(line, is_control) != 1 || !line.ends_with('\n')) std::abort();
    if (!to_json(event).ends_with('}')) std::abort();
  }
  return 0;
}
