// Each message goes to every client, its sender too.
#include <troupe/net/websocket.hpp>

#include "serving.hpp"

namespace bench::fan_out {
namespace {

namespace net = troupe::net;

class Subscriber : public troupe::Actor<Subscriber> {
 public:
  Subscriber(net::WebSocket peer, net::Broadcast everyone)
      : peer_(std::move(peer)), everyone_(std::move(everyone)), membership_(everyone_.join(peer_)) {
    peer_.read(self());
  }

  void on(const net::WebSocketMessage& message) { everyone_.publish_binary(message.text()); }
  void on(const net::Closed&) { stop(); }

 private:
  net::WebSocket peer_;
  net::Broadcast everyone_;
  net::Membership membership_;
};

troupe::Task<> app(Arguments) {
  net::http::Routes routes;
  routes.get("/", net::websocket<Subscriber>(net::Broadcast{}));
  return announce_and_wait(net::http::serve("127.0.0.1:0", routes));
}

const Workload workload{"fan_out", in_service<app>};

}  // namespace
}  // namespace bench::fan_out
