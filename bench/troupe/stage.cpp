#include "stage.hpp"

#include <troupe/net.hpp>
#include <troupe/sim.hpp>

namespace bench::stage {
namespace {

class Housekeeper : public troupe::Actor<Housekeeper> {
 public:
  Housekeeper() { every(std::chrono::minutes(10), Go{}); }
  void on(Go) {}
};

troupe::Task<> serve(Arguments args, App app) {
  for (Count shard = 0; shard < args["shards"]; ++shard) {
    co_await troupe::spawn_on<Housekeeper>(shard_for(shard)).started();
  }
  const auto listener =
      co_await troupe::net::listen({.address = "127.0.0.1:0"}, [](troupe::net::Connection) {});
  co_await app(args);
}

}  // namespace
}  // namespace bench::stage

void bench::run_in_service(Arguments args, App app) {
  troupe::run({.shards = static_cast<unsigned>(args["shards"])},
              [&] { return stage::serve(args, app); });
}

void bench::simulate_service(Arguments args, App app) {
  troupe::simulate({.shards = static_cast<unsigned>(args["shards"]), .turn_limit = UINT64_MAX},
                   [&] { return stage::serve(args, app); });
}
