// One counter for a whole cluster. Start this twice, or on two machines, beside `nats-server -js`:
//
//     remote_counter nats://127.0.0.1:4222
//
// The first to start keeps the counter. The others add to it, and one takes over if it dies.

#include <cstdio>
#include <troupe/cluster.hpp>
#include <troupe/net.hpp>

namespace cluster = troupe::cluster;

struct Add {
  int n = 0;
};
TROUPE_MESSAGE(Add, n);

struct Get {};
TROUPE_MESSAGE(Get);

class Counter : public troupe::Actor<Counter> {
 public:
  void on(Add add) { total_ += add.n; }
  int on(Get) const { return total_; }

 private:
  int total_ = 0;
};

troupe::Task<> take_part(cluster::Node node) {
  const cluster::Remote<Add, int(Get)> counter{node, "counter"};
  while (true) {
    const troupe::Ref<Counter> mine = troupe::spawn<Counter>();
    try {
      co_await counter.expose_unique(mine);
      fmt::print("the counter is here\n");
    } catch (const troupe::Error&) {
      mine.stop();
    }
    try {
      counter.send(Add{1});
      fmt::print("total {}\n", co_await counter.ask(Get{}));
      fmt::print("lost the counter: {}\n", co_await counter.lost());
    } catch (const troupe::Error& error) {
      fmt::print("no counter: {}\n", error.what());
    }
    co_await troupe::sleep(std::chrono::seconds{1});
  }
}

troupe::Task<> app(cluster::Options options) {
  troupe::start(take_part(co_await cluster::Node::connect(options)));
  co_await troupe::shutdown_signal();
}

int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  troupe::run([&] { return app({.url = argc > 1 ? argv[1] : ""}); });
} catch (const troupe::Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
