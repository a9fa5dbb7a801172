// The plain echo server: one actor for each connection.
#include <troupe/net.hpp>

#include "stage.hpp"

namespace bench::echo {
namespace {

namespace net = troupe::net;

class Echo : public troupe::Actor<Echo> {
 public:
  explicit Echo(net::Connection peer) : peer_(std::move(peer)) { peer_.read(self()); }

  void on(const net::Data& data) { peer_.write(data.bytes()); }
  void on(const net::Closed&) { stop(); }

 private:
  net::Connection peer_;
};

troupe::Task<> app(Arguments) {
  const auto server = co_await net::serve<Echo>("127.0.0.1:0");
  say("port", Count{server.port()});
  co_await troupe::shutdown_signal();
}

const Workload workload{"echo", in_service<app>};

}  // namespace
}  // namespace bench::echo
