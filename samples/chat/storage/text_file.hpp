#pragma once

#include <istream>
#include <string>
#include <vector>

namespace chat {

/// The lines of a text file, trimmed, and without a byte order mark. Throws std::invalid_argument
/// if it is not UTF-8 text.
std::vector<std::string> trimmed_lines(std::istream& file);

/// The one line of a password file. Throws std::invalid_argument.
std::string password_in(const std::string& path);

}  // namespace chat
