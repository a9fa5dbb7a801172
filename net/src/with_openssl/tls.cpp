#include "error_category.hpp"
#include "with_openssl/tls_context.hpp"

namespace troupe {
namespace detail {
namespace {

std::string describe_tls_error(int code) {
  switch (static_cast<net::TlsError>(code)) {
    case net::TlsError::bad_settings:
      return "TLS cannot use its settings";
    case net::TlsError::handshake_failed:
      return "the TLS handshake failed";
    case net::TlsError::handshake_timeout:
      return "the TLS handshake timed out";
    case net::TlsError::untrusted_peer:
      return "the peer's certificate is not trusted";
    case net::TlsError::bad_record:
      return "TLS failed";
    case net::TlsError::truncated:
      return "the peer left without ending TLS, so data may be missing";
  }
  return "unknown TLS error";
}

}  // namespace

Task<> TlsContext::load(std::shared_ptr<TlsContext> context, TlsSettings settings) {
  SslContext loaded = co_await blocking(&load_ssl_context, settings);
  const std::lock_guard lock{context->mutex_};
  context->current_.swap(loaded);
  context->settings_ = std::move(settings);
}

TlsSettings TlsContext::settings() const {
  const std::lock_guard lock{mutex_};
  return settings_;
}

std::unique_ptr<net::Filter> TlsContext::make(const net::Address* dialled) const {
  const std::lock_guard lock{mutex_};
  if (dialled != nullptr && settings_.is_server) {
    throw Misuse("connect() needs a Tls::client(), not a Tls::server()");
  }
  std::string name = settings_.server_name;
  if (name.empty() && dialled != nullptr && !dialled->is_unix()) name = dialled->host();
  if (name.ends_with('.')) name.pop_back();
  if (name.empty() && !settings_.is_server) {
    throw Misuse("a Tls::client() that did not dial a host needs a server_name to check");
  }
  return make_tls_filter(current_, settings_, std::move(name));
}

}  // namespace detail

namespace net {

std::error_code make_error_code(TlsError error) {
  // Never destroyed, since a static Runtime shuts down late.
  static const auto& category =
      *new detail::ErrorCategory{"troupe.tls", &detail::describe_tls_error};
  return {static_cast<int>(error), category};
}

Task<Tls> Tls::server(TlsServerOptions options) {
  Tls tls{std::make_shared<detail::TlsContext>(
      detail::TlsSettings{.is_server = true,
                          .certificate_file = std::move(options.certificate_file),
                          .key_file = std::move(options.key_file),
                          .ca_file = std::move(options.client_ca_file),
                          .server_name = {},
                          .handshake_timeout = options.handshake_timeout.length()})};
  co_await tls.reload();
  co_return tls;
}

Task<Tls> Tls::client(TlsClientOptions options) {
  Tls tls{std::make_shared<detail::TlsContext>(
      detail::TlsSettings{.is_server = false,
                          .certificate_file = std::move(options.certificate_file),
                          .key_file = std::move(options.key_file),
                          .ca_file = std::move(options.ca_file),
                          .server_name = std::move(options.server_name),
                          .handshake_timeout = options.handshake_timeout.length()})};
  co_await tls.reload();
  co_return tls;
}

const std::shared_ptr<detail::TlsContext>& Tls::context() const {
  // An empty filter would mean no encryption at all.
  if (!context_) throw Misuse("this Tls was moved from: copy it instead");
  return context_;
}

Task<> Tls::reload() const { return detail::TlsContext::load(context(), context()->settings()); }

Task<> Tls::reload(std::string certificate_file, std::string key_file) const {
  detail::TlsSettings settings = context()->settings();
  settings.certificate_file = std::move(certificate_file);
  settings.key_file = std::move(key_file);
  return detail::TlsContext::load(context(), std::move(settings));
}

std::unique_ptr<Filter> Tls::make_filter() const { return context()->make(nullptr); }

Tls::operator std::shared_ptr<const FilterFactory>() const { return context(); }

}  // namespace net
}  // namespace troupe
