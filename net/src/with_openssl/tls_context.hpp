#pragma once

#include <openssl/ssl.h>

#include <memory>
#include <mutex>
#include <string>

#include "troupe/net/tls.hpp"

namespace troupe::detail {

struct TlsSettings {
  bool is_server;
  std::string certificate_file;
  std::string key_file;
  std::string ca_file;
  std::string server_name;
  Duration handshake_timeout;
};

using SslContext = std::shared_ptr<SSL_CTX>;

/// Reads the files, so it blocks.
SslContext load_ssl_context(const TlsSettings& settings);

/// The cause of this thread's last failure in OpenSSL. It empties the error queue.
std::string take_openssl_error();

/// `server_name` is what a client's peer must prove.
std::unique_ptr<net::Filter> make_tls_filter(SslContext context, const TlsSettings& settings,
                                             std::string server_name);

/// What a `Tls` names. A connection keeps the OpenSSL context that it began with.
class TlsContext final : public net::FilterFactory {
 public:
  explicit TlsContext(TlsSettings chosen) : settings_(std::move(chosen)) {}

  /// Reads the files that `settings` names, and only then replaces anything.
  static Task<> load(std::shared_ptr<TlsContext> context, TlsSettings settings);
  std::unique_ptr<net::Filter> make(const net::Address* dialled) const override;
  TlsSettings settings() const;

 private:
  mutable std::mutex mutex_;
  TlsSettings settings_;
  SslContext current_;
};

}  // namespace troupe::detail
