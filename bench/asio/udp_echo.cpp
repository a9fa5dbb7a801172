// One thread without locks. It sends at once: on loopback that never waits.
#include <array>
#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>

#include "workload.hpp"

namespace bench::udp_echo {
namespace {

using asio::ip::udp;

struct Server {
  void receive() {
    socket.async_receive_from(asio::buffer(buffer), peer,
                              [this](asio::error_code error, std::size_t size) {
                                if (error) fail(error.message());
                                socket.send_to(asio::buffer(buffer, size), peer);
                                receive();
                              });
  }

  udp::socket::rebind_executor<asio::io_context::executor_type>::other socket;
  udp::endpoint peer{};
  std::array<char, 65536> buffer{};
};

void run(Arguments) {
  asio::io_context loop(ASIO_CONCURRENCY_HINT_UNSAFE);
  Server server{{loop, udp::endpoint{asio::ip::address_v4::loopback(), 0}}};
  server.receive();
  say("port", Count{server.socket.local_endpoint().port()});
  loop.run();
}

const Workload workload{"udp_echo", run};

}  // namespace
}  // namespace bench::udp_echo
