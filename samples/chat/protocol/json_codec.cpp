#include "protocol/json_codec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "protocol/line_codec.hpp"
#include "protocol/text.hpp"

namespace chat {
namespace {

using Json = nlohmann::json;

std::string text_field(const Json& object, const char* name) {
  const auto field = object.find(name);
  if (field != object.end() && field->is_string()) return field->get<std::string>();
  throw std::invalid_argument(fmt::format("\"{}\" must be a string", name));
}

std::optional<Sequence> number_field(const Json& object, const char* name) {
  const auto field = object.find(name);
  if (field == object.end() || field->is_null()) return {};
  if (field->is_number_unsigned() && field->get<Sequence>() >= 0) return field->get<Sequence>();
  throw std::invalid_argument(fmt::format("\"{}\" must be a whole number, 0 or more", name));
}

Command command_of(const Json& object) {
  const std::string type = lower_case(trimmed(text_field(object, "type")));
  const auto count = [&] {
    return std::min<std::size_t>(number_field(object, "count").value_or(default_history),
                                 max_history);
  };
  if (type == "say") return command::Say{text_field(object, "text")};
  if (type == "nick") return command::Nick{text_field(object, "nick")};
  if (type == "msg") return command::Msg{text_field(object, "to"), text_field(object, "text")};
  if (type == "history") return command::History{count(), number_field(object, "before")};
  if (type == "password") return command::Password{text_field(object, "password")};
  if (type == "who") return command::Who{};
  if (type == "rooms") return command::Rooms{};
  if (type == "help") return command::Help{};
  if (type == "quit") return command::Quit{};
  if (type == "join") {
    const std::optional<Sequence> after = number_field(object, "after");
    return command::Join{text_field(object, "room"), after ? max_history : count(),
                         after.value_or(0)};
  }
  if (type == "line") {
    const std::string line = text_field(object, "text");
    Command command = parse_line(line);
    if (auto* join = std::get_if<command::Join>(&command)) join->count = count();
    return command;
  }
  throw std::invalid_argument(
      "\"type\" must be say, nick, join, msg, history, password, who, rooms, help, quit or line");
}

Json array_of(const std::vector<Message>& messages) {
  Json array = Json::array();
  for (const Message& message : messages) {
    Json& item = array.emplace_back();
    item["seq"] = message.sequence;
    item["time"] = message.time.time_since_epoch().count();
    item["nick"] = message.nick;
    item["text"] = message.text;
  }
  return array;
}

Json page_event(const char* type, const std::string& room, const Page& page) {
  Json event{{"type", type}, {"room", room}, {"more", page.has_more}};
  event["messages"] = array_of(page.messages);
  return event;
}

struct JsonWriter {
  Json operator()(const Welcome& e) const {
    return {{"type", "welcome"}, {"nick", e.nick}, {"room", e.room}};
  }
  Json operator()(const PasswordNeeded&) const { return {{"type", "password"}}; }
  Json operator()(const Renamed& e) const { return {{"type", "nick"}, {"nick", e.nick}}; }
  Json operator()(const Joined& e) const {
    Json event = page_event("joined", e.room, e.page);
    event["latest"] = e.latest;
    return event;
  }
  Json operator()(const Said& e) const {
    return {{"type", "messages"}, {"room", e.room}, {"messages", array_of(e.messages)}};
  }
  Json operator()(const Recalled& e) const { return page_event("history", e.room, e.page); }
  Json operator()(const Private& e) const {
    return {{"type", "private"}, {"from", e.from}, {"text", e.text}};
  }
  Json operator()(const PrivateSent& e) const {
    return {{"type", "sent"}, {"to", e.to}, {"text", e.text}};
  }
  Json operator()(const Presence& e) const {
    if (e.change == Presence::Change::arrived) return {{"type", "arrived"}, {"nick", e.nick}};
    if (e.change == Presence::Change::left) return {{"type", "left"}, {"nick", e.nick}};
    return {{"type", "renamed"}, {"nick", e.nick}, {"from", e.former_nick}};
  }
  Json operator()(const NickList& e) const {
    return {{"type", "who"}, {"room", e.room}, {"nicks", e.nicks}};
  }
  Json operator()(const RoomList& e) const {
    Json rooms = Json::array();
    for (const auto& [room, clients] : e.rooms)
      rooms.push_back({{"room", room}, {"clients", clients}});
    return {{"type", "rooms"}, {"rooms", std::move(rooms)}};
  }
  Json operator()(const Notice& e) const { return {{"type", "notice"}, {"text", e.text}}; }
  Json operator()(const Failure& e) const {
    return {{"type", "error"}, {"text", e.text}, {"command", e.command}};
  }
};

}  // namespace

Command parse_json(std::string_view text) {
  const Json object = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!object.is_object()) return command::Invalid{"a command is one JSON object"};
  try {
    return checked(command_of(object));
  } catch (const std::invalid_argument& error) {
    return command::Invalid{error.what()};
  }
}

std::string to_json(const Event& event) {
  return std::visit(JsonWriter{}, event).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace chat
