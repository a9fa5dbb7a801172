// Asio's ssl::stream, with callbacks on one thread without locks.
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ssl.hpp>
#include <asio/write.hpp>
#include <list>

#include "workload.hpp"

namespace bench::tls_echo {
namespace {

using asio::ip::tcp;
using Socket = tcp::socket::rebind_executor<asio::io_context::executor_type>::other;

class Session {
 public:
  Session(Socket socket, asio::ssl::context& tls) : stream_(std::move(socket), tls) {
    stream_.lowest_layer().set_option(tcp::no_delay(true));
    stream_.async_handshake(asio::ssl::stream_base::server,
                            [this](asio::error_code error) { read_unless(error); });
  }

 private:
  void read_unless(asio::error_code failed) {
    if (failed) return;
    stream_.async_read_some(asio::buffer(buffer_), [this](asio::error_code error,
                                                          std::size_t size) {
      if (error) return;
      asio::async_write(stream_, asio::buffer(buffer_, size),
                        [this](asio::error_code outcome, std::size_t) { read_unless(outcome); });
    });
  }

  asio::ssl::stream<Socket> stream_;
  std::array<char, 16384> buffer_;
};

void run(Arguments args) {
  asio::ssl::context tls(asio::ssl::context::tls_server);
  tls.use_certificate_chain_file(BENCH_TLS_IDENTITY);
  tls.use_private_key_file(BENCH_TLS_IDENTITY, asio::ssl::context::pem);
  asio::io_context loop(ASIO_CONCURRENCY_HINT_UNSAFE);
  tcp::acceptor acceptor(loop, {asio::ip::address_v4::loopback(), 0});
  say("port", Count{acceptor.local_endpoint().port()});

  std::list<Session> sessions;
  std::function<void()> accept = [&] {
    acceptor.async_accept(loop.get_executor(), [&](asio::error_code error, Socket socket) {
      if (error) fail(error.message());
      sessions.emplace_back(std::move(socket), tls);
      if (std::ssize(sessions) < args["connections"]) accept();
    });
  };
  accept();
  const auto until_killed = asio::make_work_guard(loop);
  loop.run();
}

const Workload workload{"tls_echo", run};

}  // namespace
}  // namespace bench::tls_echo
