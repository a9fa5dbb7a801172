// A source that could go far faster than its consumer, by way of a third actor on a third shard.
#include <algorithm>
#include <string>
#include <troupe/net.hpp>

#include "stage.hpp"

namespace bench::overload {
namespace {

namespace net = troupe::net;
using troupe::Ref;
using troupe::Task;

class Slow : public troupe::Actor<Slow> {
 public:
  Task<> on(Done item) {
    if (item.number != next_++) fail("a message was lost or out of order");
    if (next_ % 100 == 0) co_await troupe::sleep(std::chrono::microseconds(200));
  }
  Count on(Go) const { return next_; }

 private:
  Count next_ = 0;
};

struct Relay : troupe::Actor<Relay> {
  explicit Relay(Ref<Slow> to) : next(to) {}
  void on(Done item) const { next.send(item); }
  Ref<Slow> next;
};

class Feeder : public troupe::Actor<Feeder> {
 public:
  Feeder(net::Connection peer, Ref<Relay> relay) : peer_(std::move(peer)), relay_(relay) {
    if (peer_) peer_.read(self(), net::Lines{});
  }
  void on(Go) {
    for (int i = 0; i < 100; ++i) relay_.send(Done{sent_++});
    if (troupe::now() < until_) self().send(Go{});
  }
  void on(troupe::Instant until) {
    until_ = until;
    self().send(Go{});
  }
  void on(net::Line) { relay_.send(Done{sent_++}); }
  void on(net::Closed) { stop(); }

 private:
  net::Connection peer_;
  Ref<Relay> relay_;
  troupe::Instant until_;
  Count sent_ = 0;
};

Task<> by_pushing(Ref<Relay> relay, troupe::Instant until) {
  for (Count sent = 0; troupe::now() < until;) co_await relay.push(Done{sent++});
}

Task<> by_self_sends(Ref<Relay> relay, troupe::Instant until) {
  troupe::spawn<Feeder>(net::Connection{}, relay).send(until);
  co_await troupe::sleep_until(until);
}

Task<> by_a_socket(Ref<Relay> relay, troupe::Instant until) {
  const auto server = co_await net::serve<Feeder>("127.0.0.1:0", relay);
  net::Connection client = co_await net::connect(fmt::format("127.0.0.1:{}", server.port()));
  std::string lines;
  for (int i = 0; i < 100; ++i) lines += std::string(99, 'x') + '\n';
  while (troupe::now() < until) {
    client.write(lines);
    co_await client.drained();
  }
}

template <auto kProduce>
Task<> app(Arguments args) {
  const auto slow = troupe::spawn_on<Slow>(2);
  const auto relay = troupe::spawn_on<Relay>(1, slow);
  const Count before = heap_bytes();
  Count peak = before;
  troupe::start([&peak]() -> Task<> {
    while (true) {
      co_await troupe::sleep(std::chrono::milliseconds(10));
      peak = std::max(peak, heap_bytes());
    }
  });
  co_await kProduce(relay, troupe::now() + std::chrono::milliseconds(args["milliseconds"]));
  const bool has_flowed = co_await slow.ask(Go{}, kPatience) > 0;
  report_value(static_cast<double>(peak - before) / 1e6, has_flowed ? 1 : 0);
}

const Workload pushing{"overload_push", in_service<app<by_pushing>>};
const Workload self_sends{"overload_self", in_service<app<by_self_sends>>};
const Workload socket{"overload_socket", in_service<app<by_a_socket>>};

}  // namespace
}  // namespace bench::overload
