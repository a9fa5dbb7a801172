#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "settings.hpp"
#include "troupe/core/options.hpp"

namespace chat {

/// Without the program's name.
using Arguments = std::vector<std::string>;

struct Invocation {
  troupe::Options runtime;
  Settings settings;
  bool is_import = false;  ///< rather than serving
};

/// A reload reads only regular files: a pipe has been drained by then, and opening it again could
/// wait for ever.
enum class Occasion : std::uint8_t { start, reload };

/// From the flags, then the environment, then the config file. It gives nothing once it has printed
/// the help or the version, and throws std::invalid_argument, naming the setting, for a mistake.
std::optional<Invocation> parse_command_line(const Arguments& arguments, Occasion occasion);

}  // namespace chat
