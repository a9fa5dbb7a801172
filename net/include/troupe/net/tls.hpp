#pragma once

#ifdef TROUPE_WITHOUT_OPENSSL
#error "TLS needs OpenSSL (Debian: libssl-dev), and this Troupe was built without it"
#endif

#include <chrono>
#include <memory>
#include <string>
#include <system_error>
#include <type_traits>

#include "troupe/net.hpp"

namespace troupe {
namespace detail {
class TlsContext;
}

namespace net {

/// Why TLS failed. The exception's text, or `Closed::reason`, has the details.
enum class TlsError {
  bad_settings = 1,  ///< such as a missing file, or a key that is not the certificate's
  handshake_failed,
  handshake_timeout,
  untrusted_peer,
  bad_record,
  truncated,  ///< the stream ended without close_notify, so data may be missing
};

std::error_code make_error_code(TlsError error);

/// Files are PEM.
struct TlsServerOptions {
  std::string certificate_file;  ///< the server's certificate, then any intermediates
  std::string key_file;
  /// If given, every client must show a certificate from one of these authorities, whose names
  /// it is sent. They need not be roots.
  std::string client_ca_file{};
  Delay handshake_timeout = std::chrono::seconds{10};
};

struct TlsClientOptions {
  /// The authorities to trust, in place of the system's. They need not be roots.
  std::string ca_file{};
  /// The name that the server must prove, if not the host that was dialled.
  std::string server_name{};
  /// For a server that asks for one.
  std::string certificate_file{};
  std::string key_file{};
  Delay handshake_timeout = std::chrono::seconds{10};
};

/// Keys and trust for one side of TLS 1.2 or later. Give it as `ConnectionOptions::filter`. Copies
/// share it, on any shard.
class Tls {
 public:
  /// Both read their files on the pool, and throw std::system_error, naming the file at fault.
  static Task<Tls> server(TlsServerOptions options);
  static Task<Tls> client(TlsClientOptions options = {});

  /// Reads the files again, for connections that are yet to come. If it throws, nothing changes.
  /// Any shard may call it. Of two that overlap, the one that ends last holds.
  Task<> reload() const;
  /// The same, with a certificate and a key that are in other files from now on.
  Task<> reload(std::string certificate_file, std::string key_file) const;

  /// For `Connection::set_filter`, as after STARTTLS. A client needs a `server_name` for this.
  std::unique_ptr<Filter> make_filter() const;

  operator std::shared_ptr<const FilterFactory>() const;

 private:
  explicit Tls(std::shared_ptr<detail::TlsContext> context) : context_(std::move(context)) {}
  const std::shared_ptr<detail::TlsContext>& context() const;

  std::shared_ptr<detail::TlsContext> context_;
};

}  // namespace net
}  // namespace troupe

template <>
struct std::is_error_code_enum<troupe::net::TlsError> : std::true_type {};
