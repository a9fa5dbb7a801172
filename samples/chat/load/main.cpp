#include <CLI/CLI.hpp>
#include <exception>
#include <random>

#include "load/trial.hpp"
#include "storage/home_path.hpp"
#include "storage/text_file.hpp"
#include "troupe/core/platform.hpp"
#include "troupe/net/tls.hpp"

int main(int argc, char** argv) {
  chat::load::Plan plan;
  std::string address = plan.address.to_string();
  std::string password_file;
  troupe::net::TlsClientOptions trust;
  bool uses_tls = false;
  double seconds = 10;
  unsigned shards = 1;

  CLI::App app{
      "Loads a troupe-chat, and checks that nothing is lost or out of order.\n"
      "What it says is stored, so give it a server of its own.",
      "troupe-chat-load"};
  app.set_version_flag("--version", "troupe-chat-load " TROUPE_CHAT_VERSION);
  app.option_defaults()->always_capture_default();
  const CLI::Range count{1, 1'000'000};
  app.add_option("--tcp", address, "The server's line protocol")->type_name("ADDRESS:PORT");
  app.add_option("--clients", plan.clients, "Connections")->check(count);
  app.add_option("--rooms", plan.rooms, "Rooms to share them among")->check(count);
  app.add_option("--rate", plan.rate, "Messages a second in all; 0 is as many as the server takes")
      ->check(CLI::Range(0, 10'000'000));
  app.add_option("--bytes", plan.text_bytes, "The length of a message")
      ->check(CLI::Range(32, 4096));
  app.add_option("--seconds", seconds, "How long to talk")->check(CLI::Range(0.01, 86'400.0));
  app.add_option("--shards", shards, "Threads")->check(CLI::Range(1U, troupe::max_shards));
  app.add_option("--password-file", password_file, "As the server's")
      ->transform(chat::with_home_expanded);
  auto* tls = app.add_flag("--tls", uses_tls, "Connect with TLS");
  app.add_option("--tls-ca", trust.ca_file, "Trust this PEM file, not the system's")
      ->needs(tls)
      ->transform(chat::with_home_expanded);
  CLI11_PARSE(app, argc, argv);

  try {
    plan.address = address;
    plan.room_prefix = fmt::format("load-{:04x}-", std::random_device{}() % 0x10000);
    if (!password_file.empty()) plan.password = chat::password_in(password_file);
    troupe::raise_descriptor_limit();
    const bool is_sound = troupe::run({.shards = shards}, [&]() -> troupe::Task<bool> {
      if (uses_tls) plan.connect.connection.filter = co_await troupe::net::Tls::client(trust);
      co_return co_await run_trial(plan, std::chrono::duration<double>{seconds});
    });
    return is_sound ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "troupe-chat-load: {}\n", error.what());
    return 1;
  }
}
