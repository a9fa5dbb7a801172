#include <troupe/troupe.hpp>

struct Double {
  int n;
};

struct Doubler : troupe::Actor<Doubler> {
  int on(Double request) const { return 2 * request.n; }
};

troupe::Task<> app() {
  const auto doubler = troupe::spawn_on<Doubler>(1);
  fmt::print("{}\n", co_await doubler.ask(Double{21}));
}

int main() { troupe::run({.shards = 2}, app); }
