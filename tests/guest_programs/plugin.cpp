// A library that is loaded at run time, built with hidden visibility.

#include "plugin.hpp"

#include <array>

#include "troupe/net.hpp"

namespace {

using namespace std::chrono_literals;

struct Local : troupe::Actor<Local> {};

// More than the loader keeps spare for libraries that need their thread-locals at a fixed place.
thread_local std::array<volatile char, 100'000> scratch;

troupe::Task<> use_the_runtime() {
  fmt::print("named by the host: {}\n", co_await troupe::lookup<Counter>("host's").ask(Total{}));
  troupe::register_name("plugin's", troupe::spawn_on<Counter>(1));
  troupe::register_name("local", troupe::spawn<Local>());
  co_await troupe::timeout_after(1ms, troupe::sleep(1h));
}

// The host has linked none of the code for sockets.
troupe::Task<> use_sockets() {
  const auto server = co_await troupe::net::listen(
      {.address = "127.0.0.1:0"}, [](troupe::net::Connection peer) { peer.write("hello"); });
  auto client = co_await troupe::net::connect(server.address());
  const std::optional<troupe::Bytes> greeting = co_await client.receive();
  fmt::print("received: {}\n", greeting->view());
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void visit(troupe::Ref<Counter> counter,
                                                     PluginTasks& tasks) {
  troupe::log::info("from the plugin");
  counter.send(Add{});
  tasks = {use_the_runtime(), use_sockets()};
}

extern "C" [[gnu::visibility("default")]] int run_alone() {
  scratch[0] = 7;
  return troupe::run({.shards = 2}, [] { return troupe::spawn_on<Counter>(1).ask(Total{}); }) +
         scratch[0];
}
