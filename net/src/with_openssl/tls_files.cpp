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
  // Whatever the file names is trusted, even if it is not a root.
  if (!ca_file.empty()) {
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  }
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
}

/// Tells clients which authorities are trusted, so that one with several certificates can choose.
void name_authorities(SSL_CTX* context, const std::string& ca_file) {
  // TLS has room for 64 KiB of names, and some clients for half of that.
  constexpr int max_name_bytes = 30'000;
  const auto free_all = [](STACK_OF(X509) * all) { sk_X509_pop_free(all, X509_free); };
  const std::unique_ptr<STACK_OF(X509), decltype(free_all)> authorities{
      X509_STORE_get1_all_certs(SSL_CTX_get_cert_store(context)), free_all};
  require_tls_setting(authorities != nullptr, "the PEM authorities", ca_file);
  int name_bytes = 0;
  for (int i = 0; i < sk_X509_num(authorities.get()); ++i) {
    X509* authority = sk_X509_value(authorities.get(), i);
    name_bytes += 2 + i2d_X509_NAME(X509_get_subject_name(authority), nullptr);
    // With only some of the names, a client might hold back a certificate that would do.
    if (name_bytes > max_name_bytes)
      return SSL_CTX_set_client_CA_list(context, sk_X509_NAME_new_null());
    require_tls_setting(SSL_CTX_add_client_CA(context, authority) == 1, "the PEM authorities",
                        ca_file);
  }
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
  if (settings.is_server && !settings.ca_file.empty()) name_authorities(context, settings.ca_file);
  return owner;
}

}  // namespace troupe::detail
