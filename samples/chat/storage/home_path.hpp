#pragma once

#include <string>

namespace chat {

/// With the home folder in place of a leading `~`. No shell does that for a config file, or for
/// `--flag=~/x`. Throws std::invalid_argument for what else only a shell would expand.
std::string with_home_expanded(const std::string& path);

}  // namespace chat
