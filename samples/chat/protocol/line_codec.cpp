#include "protocol/line_codec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <utility>

#include "protocol/text.hpp"

namespace chat {
namespace {

/// The first word, and what follows it.
std::pair<std::string, std::string> split_word(std::string_view text) {
  const std::size_t end = std::min({text.find_first_of(" \t"), text.find("\xc2\xa0"), text.size()});
  return {std::string{text.substr(0, end)}, std::string{trimmed(text.substr(end))}};
}

Command parse_history(const std::string& count) {
  command::History history;
  if (count.empty()) return history;
  const char* last = count.data() + count.size();
  const auto [end, error] = std::from_chars(count.data(), last, history.count);
  if (end != last) return command::Invalid{"/history takes a whole number, as in /history 50"};
  if (error == std::errc::result_out_of_range) history.count = max_history;
  return history;
}

Command parse_command(std::string_view text) {
  const auto [word, rest] = split_word(text);
  const std::string name = lower_case(word);
  if (name == "/nick") return command::Nick{rest};
  if (name == "/join") return command::Join{rest};
  if (name == "/history") return parse_history(rest);
  if (name == "/password") return command::Password{rest};
  if (name == "/who") return command::Who{};
  if (name == "/rooms") return command::Rooms{};
  if (name == "/help") return command::Help{};
  if (name == "/quit") return command::Quit{};
  if (name == "/msg") {
    auto [to, words] = split_word(rest);
    if (words.empty()) return command::Invalid{"/msg takes a nick and some text"};
    return command::Msg{std::move(to), std::move(words)};
  }
  if (word.size() > max_name_length) return command::Invalid{"unknown command; try /help"};
  return command::Invalid{fmt::format("unknown command {}; try /help", word)};
}

std::string lines_of(std::string_view room, const std::vector<Message>& messages) {
  std::string lines;
  for (const Message& message : messages) {
    fmt::format_to(std::back_inserter(lines), "[{}] {}: {}\n", room, message.nick, message.text);
  }
  return lines;
}

/// A long list takes several notices, so that none is longer than a line may be.
std::string listing(std::string_view title, const std::vector<std::string>& items) {
  constexpr std::size_t items_per_line = 80;
  std::string lines = fmt::format("* {}:", title);
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) lines += i % items_per_line == 0 ? fmt::format("\n* {}:", title) : ",";
    lines += ' ' + items[i];
  }
  return lines + '\n';
}

struct LineWriter {
  std::string operator()(const Welcome& e) const {
    return fmt::format("* welcome, {}; this is {}, and /help lists the commands\n", e.nick, e.room);
  }
  std::string operator()(const PasswordNeeded&) const {
    return "* this chat has a password: send /password PASSWORD\n";
  }
  std::string operator()(const Renamed& e) const { return fmt::format("* you are {}\n", e.nick); }
  std::string operator()(const Joined& e) const { return fmt::format("* joined {}\n", e.room); }
  std::string operator()(const Said& e) const { return lines_of(e.room, e.messages); }
  std::string operator()(const Recalled& e) const {
    return lines_of(e.room, e.page.messages) + "* end of history\n";
  }
  std::string operator()(const Private& e) const {
    return fmt::format("[private] {}: {}\n", e.from, e.text);
  }
  std::string operator()(const PrivateSent& e) const { return fmt::format("* sent to {}\n", e.to); }
  std::string operator()(const Presence& e) const {
    if (e.change == Presence::Change::arrived) return fmt::format("* {} arrived\n", e.nick);
    if (e.change == Presence::Change::left) return fmt::format("* {} left\n", e.nick);
    return fmt::format("* {} is now {}\n", e.former_nick, e.nick);
  }
  std::string operator()(const NickList& e) const {
    return listing(fmt::format("{} in {}", e.nicks.size(), e.room), e.nicks);
  }
  std::string operator()(const RoomList& e) const {
    std::vector<std::string> rooms;
    rooms.reserve(e.rooms.size());
    for (const auto& [room, clients] : e.rooms)
      rooms.push_back(fmt::format("{} ({})", room, clients));
    return listing("rooms", rooms);
  }
  std::string operator()(const Notice& e) const { return fmt::format("* {}\n", e.text); }
  std::string operator()(const Failure& e) const { return fmt::format("! {}\n", e.text); }
};

}  // namespace

Command parse_line(std::string_view line) {
  if (std::string fault = fault_in_text(line); !fault.empty()) {
    return command::Invalid{std::move(fault)};
  }
  // What looks like a command must never be said, whatever a paste has brought along before it.
  const std::string_view text = trimmed(visible_part(line));
  if (text.starts_with("//")) return command::Say{std::string{line}.erase(line.find('/'), 1)};
  if (text.starts_with('/')) return checked(parse_command(text));
  // East Asian keyboards type this slash. It also starts emoticons, which are text.
  constexpr std::string_view wide_slash = "\xef\xbc\x8f";
  if (text.starts_with(wide_slash)) {
    const std::string_view rest = text.substr(wide_slash.size());
    if (starts_with_letter(visible_part(rest)))
      return checked(parse_command(fmt::format("/{}", rest)));
  }
  return command::Say{std::string{line}};
}

std::string to_lines(const Event& event) { return std::visit(LineWriter{}, event); }

}  // namespace chat
