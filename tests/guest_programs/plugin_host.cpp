#include <dlfcn.h>

#include "plugin.hpp"

namespace {

struct Local : troupe::Actor<Local> {};

struct Printer : troupe::log::Sink {
  void write(const troupe::log::Entry& entry) override {
    fmt::print("the host's log: {}\n", entry.text);
  }
};

troupe::Task<> work_with(Visit* visit) {
  const auto counter = troupe::spawn_on<Counter>(1);
  troupe::register_name("host's", counter);
  PluginTasks tasks;
  visit(counter, tasks);
  fmt::print("sent: {}\n", co_await counter.ask(Total{}));
  try {
    co_await tasks.with_actors;
  } catch (const troupe::Timeout&) {
    fmt::print("timed out\n");
  }
  fmt::print("named by the plugin: {}\n",
             co_await troupe::lookup<Counter>("plugin's").ask(Total{}));
  co_await tasks.with_sockets;
  try {
    troupe::lookup<Local>("local");
  } catch (const troupe::Misuse& error) {
    fmt::print("{}\n", error.what());
  }
}

}  // namespace

int main(int /*count*/, char** words) {
  void* plugin = ::dlopen(words[1], RTLD_NOW);
  if (plugin == nullptr) throw std::runtime_error(::dlerror());
  troupe::log::set_sink(std::make_shared<Printer>());
  auto* visit = reinterpret_cast<Visit*>(::dlsym(plugin, "visit"));
  troupe::run({.shards = 2}, [visit] { return work_with(visit); });
}
