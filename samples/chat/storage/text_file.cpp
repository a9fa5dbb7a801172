#include "storage/text_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "protocol/text.hpp"

namespace chat {

std::vector<std::string> trimmed_lines(std::istream& file) {
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
    while (line.ends_with('\r')) line.pop_back();
    if (const std::string fault = fault_in_text(line); !fault.empty()) {
      throw std::invalid_argument(
          fmt::format("line {}: {}; save the file as plain UTF-8", lines.size() + 1, fault));
    }
    lines.emplace_back(trimmed(line));
  }
  return lines;
}

std::string password_in(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  if (!file) {
    throw std::invalid_argument(
        fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)));
  }
  std::vector<std::string> lines = trimmed_lines(file);
  std::erase(lines, "");
  if (lines.size() != 1) {
    throw std::invalid_argument(
        fmt::format("{} must hold the password on one line, but has {}", path, lines.size()));
  }
  return lines.front();
}

}  // namespace chat
