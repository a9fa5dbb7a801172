// From settings and PEM files to an OpenSSL context.

#include <fmt/format.h>
#include <openssl/err.h>

#include "socket_error.hpp"
#include "with_openssl/tls_context.hpp"

namespace troupe::detail {
namespace {

void require_tls_setting(bool succeeded, std::string_view what, const std::string& file) {
  if (succeeded) return;
  throw SocketError(net::TlsError::bad_settings,
                    fmt::format("cannot use {} '{}': {}", what, file, take_openssl_error()));
}

void use_identity(SSL_CTX* context, const TlsSettings& settings) {
  // OpenSSL's own callback would ask for the passphrase on the terminal.
  bool is_encrypted = false;
  SSL_CTX_set_default_passwd_cb_userdata(context, &is_encrypted);
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void* flag) {
    *static_cast<bool*>(flag) = true;
    return -1;
  });
  require_tls_setting(
      SSL_CTX_use_certificate_chain_file(context, settings.certificate_file.c_str()) == 1,
      "the PEM certificate", settings.certificate_file);
  const bool has_key =
      SSL_CTX_use_PrivateKey_file(context, settings.key_file.c_str(), SSL_FILETYPE_PEM) == 1;
  require_tls_setting(has_key, is_encrypted ? "the passphrase-protected key" : "the PEM key",
                      settings.key_file);
  require_tls_setting(SSL_CTX_check_private_key(context) == 1, "another certificate's key",
                      settings.key_file);
  SSL_CTX_set_default_passwd_cb(context, nullptr);
  SSL_CTX_set_default_passwd_cb_userdata(context, nullptr);
}

void require_trusted_peers(SSL_CTX* context, const std::string& ca_file) {
  const int loaded = ca_file.empty()
                         ? SSL_CTX_set_default_verify_paths(context)
                         : SSL_CTX_load_verify_locations(context, ca_file.c_str(), nullptr);
  require_tls_setting(loaded == 1, "the PEM authorities", ca_file);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
}

}  // namespace

std::string take_openssl_error() {
  const unsigned long first = ERR_get_error();
  ERR_clear_error();
  if (ERR_GET_LIB(first) == ERR_LIB_SYS) {
    return std::generic_category().message(ERR_GET_REASON(first));
  }
  const char* reason = ERR_reason_error_string(first);
  return reason != nullptr ? reason : fmt::format("OpenSSL error {:#x}", first);
}

SslContext load_ssl_context(const TlsSettings& settings) {
  ERR_clear_error();
  SslContext owner{SSL_CTX_new(settings.is_server ? TLS_server_method() : TLS_client_method()),
                   &SSL_CTX_free};
  SSL_CTX* context = owner.get();
  if (context == nullptr) throw SocketError(net::TlsError::bad_settings, take_openssl_error());
  // The system's configuration may ask for more.
  if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION) {
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  }
  require_tls_setting(SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20") == 1,
                      "the ciphers of", "TLS 1.2");
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                SSL_MODE_ENABLE_PARTIAL_WRITE);
  // Sessions resume from tickets, which cost the server no memory and the shards no lock.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  static constexpr unsigned char session_scope[] = "troupe";
  SSL_CTX_set_session_id_context(context, session_scope, sizeof session_scope);

  if (settings.is_server || !settings.certificate_file.empty() || !settings.key_file.empty()) {
    use_identity(context, settings);
  }
  if (!settings.is_server || !settings.ca_file.empty()) {
    require_trusted_peers(context, settings.ca_file);
  }
  return owner;
}

}  // namespace troupe::detail
