#include "program/config_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <stdexcept>

#include "protocol/text.hpp"
#include "storage/text_file.hpp"

namespace chat {
namespace {

/// Without its quotes, or without a comment at its end.
std::string_view bare_value(std::string_view value) {
  if (value.starts_with('"') || value.starts_with('\'')) {
    const std::size_t end = value.find(value.front(), 1);
    if (end == std::string_view::npos) throw std::invalid_argument("a quote is not closed");
    const std::string_view rest = trimmed(value.substr(end + 1));
    if (!rest.empty() && !rest.starts_with('#'))
      throw std::invalid_argument("text follows the closing quote");
    return value.substr(1, end - 1);
  }
  if (value.starts_with("“") || value.starts_with("‘")) {
    throw std::invalid_argument("use straight quotes, or none");
  }
  if (value.starts_with('#')) return {};
  return trimmed(value.substr(0, std::min(value.find(" #"), value.find("\t#"))));
}

}  // namespace

std::string environment_name(std::string_view setting) {
  std::string name = "TROUPE_CHAT_";
  for (const char c : setting) name += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return name;
}

std::vector<CLI::ConfigItem> ConfigFile::from_config(std::istream& file) const {
  std::vector<CLI::ConfigItem> items;
  std::set<std::string> names;
  std::string where = app_.get_config_ptr()->as<std::string>() + ": ";
  try {
    const std::string prefix = where;
    std::size_t number = 0;
    for (const std::string& line : trimmed_lines(file)) {
      where = fmt::format("{}line {}: ", prefix, ++number);
      if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
      CLI::ConfigItem item = parse(line);
      if (!names.insert(item.name).second) throw std::invalid_argument(item.name + " is set twice");
      const char* overriding = std::getenv(environment_name(item.name).c_str());
      if (overriding == nullptr || *overriding == '\0') items.push_back(std::move(item));
    }
  } catch (const std::invalid_argument& mistake) {
    throw CLI::ConfigError(where + mistake.what());
  }
  return items;
}

CLI::ConfigItem ConfigFile::parse(std::string_view line) const {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) throw std::invalid_argument("expected name = value");
  std::string name = lower_case(trimmed(line.substr(0, equals)));
  std::ranges::replace(name, '_', '-');
  if (name.starts_with("--")) name.erase(0, 2);
  const CLI::Option* option = app_.get_option_no_throw("--" + name);
  if (option == nullptr || !option->get_configurable()) {
    // A stray line may be a secret, such as the rest of a long URL, and this goes to the log.
    if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz- ") != std::string::npos) {
      throw std::invalid_argument("expected name = value, with a name that --help lists");
    }
    throw std::invalid_argument(
        fmt::format("there is no setting called {}; --help lists them", name));
  }
  const std::string_view value = bare_value(trimmed(line.substr(equals + 1)));
  if (value.empty()) throw std::invalid_argument(name + " has no value");
  return {.name = name, .inputs = {std::string{value}}};
}

}  // namespace chat
