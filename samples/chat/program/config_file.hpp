#pragma once

#include <CLI/CLI.hpp>
#include <istream>
#include <string>
#include <vector>

namespace chat {

/// `TROUPE_CHAT_TLS_KEY` for `tls-key`.
std::string environment_name(std::string_view setting);

/// Lines of `name = value`. CLI11's own format would split a path at its spaces, skip some mistakes
/// in silence, and let the file override the environment.
class ConfigFile : public CLI::ConfigBase {
 public:
  explicit ConfigFile(const CLI::App& app) : app_(app) {}
  std::vector<CLI::ConfigItem> from_config(std::istream& file) const override;

 private:
  CLI::ConfigItem parse(std::string_view line) const;

  const CLI::App& app_;
};

}  // namespace chat
