#pragma once

#include "troupe/troupe.hpp"

struct Add {};
struct Total {};

struct Counter : troupe::Actor<Counter> {
  void on(Add) { ++total; }
  int on(Total) const { return total; }
  int total = 0;
};

struct PluginTasks {
  troupe::Task<> with_actors;
  troupe::Task<> with_sockets;
};

using Visit = void(troupe::Ref<Counter> counter, PluginTasks& tasks);
