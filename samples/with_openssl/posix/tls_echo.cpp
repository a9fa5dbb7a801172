// Sends everything back, over TLS, and reads its certificate again on SIGHUP. Run it as
// `tls_echo ADDRESS:PORT CERTIFICATE KEY`, and then try `openssl s_client -connect ADDRESS:PORT`.

#include <csignal>
#include <cstdio>
#include <troupe/net/tls.hpp>

namespace net = troupe::net;

class Echo : public troupe::Actor<Echo> {
 public:
  explicit Echo(net::Connection peer) : peer_(std::move(peer)) { peer_.read(self()); }
  void on(net::Data data) { peer_.write(data.bytes()); }
  void on(net::Closed closed) {
    if (closed.error) troupe::log::info("{}", closed.reason);
    stop();
  }

 private:
  net::Connection peer_;
};

class Renewer : public troupe::Actor<Renewer> {
 public:
  explicit Renewer(net::Tls tls) : tls_(std::move(tls)) { hangups_.read(self()); }

  troupe::Task<> on(net::Signal) {
    try {
      co_await tls_.reload();
    } catch (const std::system_error& error) {
      troupe::log::error("kept the old certificate: {}", error.what());
    }
  }

 private:
  net::Tls tls_;
  net::Signals hangups_{SIGHUP};
};

troupe::Task<> app(net::Address address, std::string certificate, std::string key) {
  const auto tls = co_await net::Tls::server({.certificate_file = certificate, .key_file = key});
  auto server = co_await net::serve<Echo>({.address = address, .connection = {.filter = tls}});
  co_await troupe::spawn<Renewer>(tls).started();
  auto stop = troupe::shutdown_signal();
  fmt::print("listening on tls://{}\n", server.address());
  std::fflush(stdout);
  co_await stop;
}

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("give ADDRESS:PORT CERTIFICATE KEY");
  troupe::run([&] { return app(argv[1], argv[2], argv[3]); });
} catch (const std::exception& error) {
  fmt::print(stderr, "tls_echo: {}\n", error.what());
  return 1;
}
