// Looks inside a running system: prints its actors to standard error, and its metrics, with one of
// the application's own, as Prometheus reads them.

#include <troupe/net.hpp>
#include <troupe/observe.hpp>

namespace net = troupe::net;
using namespace std::chrono_literals;

struct Bake {};

class Oven : public troupe::Actor<Oven> {
 public:
  static troupe::Task<> on(Bake) { co_await troupe::sleep(10ms); }
};

troupe::Task<> app() {
  const auto server = co_await net::listen({.address = "127.0.0.1:0"}, [](net::Connection) {});
  const net::Connection client = co_await net::connect(server.address());
  const auto oven = troupe::spawn_on<Oven>(1);
  for (int loaf = 0; loaf < 3; ++loaf) oven.send(Bake{});

  for (const troupe::ActorInfo& actor : co_await troupe::list_actors()) {
    fmt::print(stderr, "{}\n", to_string(actor));
  }

  troupe::Metrics metrics = co_await troupe::metrics();
  metrics.counter("bakery_orders_total", "Loaves ordered.", 3, {{"kind", "\"dark\" rye"}});
  fmt::print("{}", troupe::to_prometheus(metrics));
}

int main() { troupe::run({.shards = 2}, app); }
