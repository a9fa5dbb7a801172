// The echo load, through OpenSSL.
#include <openssl/ssl.h>

#include <memory>

#include "../echo_load.hpp"

namespace bench::tls_echo {
namespace {

class TlsLink {
 public:
  explicit TlsLink(int socket) {
    static SSL_CTX* const context = SSL_CTX_new(TLS_client_method());
    ssl_.reset(SSL_new(context));
    SSL_set_fd(ssl_.get(), socket);
    if (SSL_connect(ssl_.get()) != 1) fail("the TLS handshake failed");
  }

  void send(std::string_view bytes) {
    if (SSL_write(ssl_.get(), bytes.data(), static_cast<int>(bytes.size())) <= 0) fail("SSL_write");
  }

  std::string_view receive(std::span<char> buffer) {
    const int size = SSL_read(ssl_.get(), buffer.data(), static_cast<int>(buffer.size()));
    if (size <= 0) fail("SSL_read");
    return {buffer.data(), static_cast<std::size_t>(size)};
  }

 private:
  std::unique_ptr<SSL, void (*)(SSL*)> ssl_{nullptr, SSL_free};
};

const Workload workload{"tls_echo", echo::run_echo<TlsLink>};

}  // namespace
}  // namespace bench::tls_echo
