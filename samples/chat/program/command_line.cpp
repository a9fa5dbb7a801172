#include "program/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "program/config_file.hpp"
#include "protocol/text.hpp"
#include "storage/home_path.hpp"
#include "storage/text_file.hpp"
#include "troupe/core/id.hpp"

namespace chat {
namespace {

unsigned number_between(std::string_view text, unsigned least, unsigned most) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc{} && end == text.data() + text.size() && number >= least &&
      number <= most) {
    return number;
  }
  throw std::invalid_argument(
      fmt::format("expected a whole number from {} to {}, not \"{}\"", least, most, text));
}

std::filesystem::path default_data_folder() {
  for (const auto& [variable, below] :
       {std::pair{"XDG_DATA_HOME", "troupe-chat"}, std::pair{"HOME", ".local/share/troupe-chat"},
        std::pair{"LOCALAPPDATA", "troupe-chat"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && std::filesystem::path{value}.is_absolute()) {
      return std::filesystem::path{value} / below;
    }
  }
  throw std::invalid_argument("--data: name a folder for the history, since HOME is not set");
}

std::vector<std::string> origins_in(std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::vector<std::string> origins;
  std::istringstream words{lower_case(text)};
  for (std::string origin; words >> origin;) {
    if (origin.ends_with('/')) origin.pop_back();
    if ((!origin.starts_with("http://") && !origin.starts_with("https://")) ||
        std::ranges::count(origin, '/') != 2) {
      throw std::invalid_argument(
          fmt::format("expected the form https://chat.example.com, not \"{}\"", origin));
    }
    origins.push_back(origin);
  }
  return origins;
}

troupe::net::Address address_in(const std::string& text) {
  const troupe::net::Address address{text};
  return address.is_unix() ? "unix:" + with_home_expanded(address.host()) : text;
}

/// A file that is missing passes, since whatever opens it says so.
std::string fit_to_read(std::string path, Occasion occasion) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  if (occasion == Occasion::reload && exists(status) && !is_regular_file(status)) {
    throw std::invalid_argument(
        fmt::format("{} is not a regular file, so reading it again takes a restart", path));
  }
  return path;
}

void declare_settings(CLI::App& app, troupe::Options& runtime, Settings& settings,
                      Occasion occasion) {
  using Text = const std::string&;
  const auto add = [&](Text name, Text value, Text help, auto set) {
    const bool is_path = value == "FILE" || value == "DIR";
    const auto set_or_explain = [name, is_path, set](Text text) {
      try {
        const std::string bare{trimmed(text)};
        if (bare.empty()) throw std::invalid_argument("the value is empty");
        set(is_path ? with_home_expanded(bare) : bare);
      } catch (const std::invalid_argument& mistake) {
        throw CLI::ValidationError("--" + name, mistake.what());
      }
    };
    return app.add_option_function<std::string>("--" + name, set_or_explain, help)
        ->type_name(value)
        ->envname(environment_name(name))
        ->take_last();
  };
  constexpr unsigned million = 1'000'000;

  add("tcp", "ADDRESS:PORT", fmt::format("For nc and telnet [{}]", settings.tcp),
      [&](Text text) { settings.tcp = address_in(text); });
  add("http", "ADDRESS:PORT",
      fmt::format("For browsers, /healthz and /metrics [{}]", settings.http),
      [&](Text text) { settings.http = address_in(text); });
  add("data", "DIR", "The folder of the history [~/.local/share/troupe-chat]",
      [&](Text text) { settings.data = text; });
  add("retention-days", "N", "Delete messages older than this [keep all]",
      [&](Text text) { settings.retention.emplace(number_between(text, 1, 36'500)); });
  add("rate", "N",
      fmt::format("Lines a second for each client; 0 is unlimited [{}]", settings.rate),
      [&](Text text) { settings.rate = number_between(text, 0, million); });
  add("max-connections", "N", fmt::format("On each port [{}]", settings.max_connections),
      [&](Text text) { settings.max_connections = number_between(text, 1, 10 * million); });
  add("max-rooms", "N", fmt::format("Rooms with anyone in them [{}]", settings.max_rooms),
      [&](Text text) { settings.max_rooms = number_between(text, 1, million); });

  auto* cert = add("tls-cert", "FILE", "A PEM certificate chain, for TLS on both ports",
                   [&, occasion](Text text) { settings.tls_cert = fit_to_read(text, occasion); });
  auto* key = add("tls-key", "FILE", "Its PEM key",
                  [&, occasion](Text text) { settings.tls_key = fit_to_read(text, occasion); });
  cert->needs(key);
  key->needs(cert);
  add("password-file", "FILE", "Holds the password that every client must give",
      [&, occasion](Text text) { settings.password = password_in(fit_to_read(text, occasion)); });
  add("origin", "URL,...", "The page's public address, if a proxy hides it",
      [&](Text text) { settings.origins = origins_in(text); });

  NatsSettings& nats = settings.nats;
  auto* url = add("nats", "URL,...", "Be one service with all nodes that use these NATS servers",
                  [&](Text text) { nats.url = text; });
  const auto add_for_nats = [&](Text name, Text value, Text help, auto set) {
    return add("nats-" + name, value, help, set)->needs(url);
  };
  add_for_nats("cluster", "NAME", fmt::format("Keeps services apart [{}]", nats.cluster),
               [&](Text text) { nats.cluster = lower_case(text); });
  auto* user = add_for_nats("user", "NAME", "Who this node signs in as",
                            [&](Text text) { nats.user = text; });
  auto* password =
      add_for_nats("password-file", "FILE", "Holds that user's password", [&, occasion](Text text) {
        // A reload has no use for it.
        if (occasion == Occasion::start) nats.password = password_in(text);
      });
  user->needs(password);
  password->needs(user);
  add_for_nats("credentials", "FILE", "A .creds file",
               [&](Text text) { nats.credentials_file = text; });
  add_for_nats("ca", "FILE", "Require TLS, and trust this issuer",
               [&](Text text) { nats.ca_file = text; });
  add_for_nats("cert", "FILE", "This node's PEM certificate",
               [&](Text text) { nats.cert_file = text; });
  add_for_nats("key", "FILE", "Its PEM key", [&](Text text) { nats.key_file = text; });
  add_for_nats("replicas", "N", fmt::format("Servers that keep the history [{}]", nats.replicas),
               [&](Text text) { nats.replicas = number_between(text, 1, 5); });
  add_for_nats(
      "lease", "SECONDS",
      fmt::format("How long a dead node's nicks stay taken [{}]", nats.lease_time.count()),
      [&](Text text) { nats.lease_time = std::chrono::seconds{number_between(text, 1, 600)}; });

  add("shards", "N", "Threads [one for each core]",
      [&](Text text) { runtime.shards = number_between(text, 1, troupe::max_shards); });
  add("driver", "NAME", "epoll, io_uring, poll, kqueue or iocp [automatic]",
      [&](Text text) { runtime.driver = troupe::parse_driver(text); });
}

}  // namespace

std::optional<Invocation> parse_command_line(const Arguments& arguments, Occasion occasion) {
  Invocation invocation;
  CLI::App app{"A chat service for browsers and terminals.", "troupe-chat"};
  app.set_version_flag("--version", "troupe-chat " TROUPE_CHAT_VERSION);
  app.set_config("--config", "", "Lines of name = value, with the names below")
      ->type_name("FILE")
      ->transform([occasion](const std::string& path) {
        return fit_to_read(with_home_expanded(path), occasion);
      });
  app.config_formatter(std::make_shared<ConfigFile>(app));
  app.footer("A flag overrides the environment, which overrides the config file.");
  declare_settings(app, invocation.runtime, invocation.settings, occasion);
  app.add_flag("--import", invocation.is_import, "Copy the history in --data to --nats, and exit")
      ->needs("--nats")
      ->configurable(false);
  try {
    app.parse(Arguments(arguments.rbegin(), arguments.rend()));  // CLI11 takes them from the back
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& mistake) {
    throw std::invalid_argument(mistake.what());
  }
  const NatsSettings& nats = invocation.settings.nats;
  if (!nats.user.empty() && nats.url.find('@') != std::string::npos) {
    throw std::invalid_argument(
        "--nats: take USER:PASSWORD@ out of the URL, as --nats-user is set");
  }
  if (invocation.settings.data.empty()) invocation.settings.data = default_data_folder();
  return invocation;
}

}  // namespace chat
