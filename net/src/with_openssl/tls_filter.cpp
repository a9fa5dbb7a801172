// One TLS connection. OpenSSL never sees the socket: it reads the bytes that the filter was just
// given, and writes to the wire.

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

#include <array>
#include <new>

#include "with_openssl/tls_context.hpp"

namespace troupe::detail {
namespace {

using net::TlsError;

class TlsFilter final : public net::Filter, private Alarm {
 public:
  TlsFilter(SSL_CTX* context, const TlsSettings& settings, const std::string& server_name)
      : ssl_(SSL_new(context), &SSL_free), timeout_(settings.handshake_timeout) {
    BIO* bio = ssl_ ? BIO_new(&wire_method()) : nullptr;
    if (bio == nullptr) throw std::bad_alloc{};
    BIO_set_data(bio, this);
    SSL_set_bio(ssl(), bio, bio);
    if (settings.is_server) {
      SSL_set_accept_state(ssl());
    } else {
      SSL_set_connect_state(ssl());
      expect_server(server_name);
    }
  }

  void start(net::Wire& wire) override {
    wire_ = &wire;
    arm(*here->alarms, timeout_);
    shake_hands();
  }

  void on_input(std::string_view bytes) override {
    input_ = bytes;
    if (state_ == State::shaking_hands) shake_hands();
    if (state_ == State::open) read_records();
    input_ = {};
    if (state_ != State::failed && !stalled_.empty()) resume_output();
  }

  void on_input_ended() override {
    if (state_ == State::shaking_hands) fail(TlsError::handshake_failed, "the peer left");
    if (state_ == State::open) fail(TlsError::truncated, {});
  }

  // A write needs a read only while the peer is half way through a message of TLS's own.
  void on_output(std::string_view bytes) override {
    constexpr std::size_t max_stalled_bytes = std::size_t{16} * 1024 * 1024;
    if (stalled_.empty()) bytes.remove_prefix(write_records(bytes));
    if (bytes.empty() || state_ == State::failed) return;
    if (!is_armed()) arm(*here->alarms, timeout_);
    stalled_.append(bytes);
    if (stalled_.size() > max_stalled_bytes) fail(TlsError::bad_record, "the peer holds up output");
  }

  void on_output_ended() override {
    has_output_ended_ = true;
    if (!stalled_.empty()) return;
    clear_errors();
    if (SSL_shutdown(ssl()) < 0) clear_errors();
  }

 private:
  enum class State : std::uint8_t { shaking_hands, open, peer_finished, failed };

  static const BIO_METHOD& wire_method() {
    static const BIO_METHOD* const method = [] {
      BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "troupe");
      if (made == nullptr) throw std::bad_alloc{};
      BIO_meth_set_read_ex(made, [](BIO* bio, char* into, std::size_t room, std::size_t* count) {
        std::string_view& input = static_cast<TlsFilter*>(BIO_get_data(bio))->input_;
        *count = input.copy(into, room);
        input.remove_prefix(*count);
        *count == 0 ? BIO_set_retry_read(bio) : BIO_clear_retry_flags(bio);
        return *count == 0 ? 0 : 1;
      });
      BIO_meth_set_write_ex(made,
                            [](BIO* bio, const char* from, std::size_t size, std::size_t* count) {
                              static_cast<TlsFilter*>(BIO_get_data(bio))->wire_->send({from, size});
                              *count = size;
                              return 1;
                            });
      BIO_meth_set_ctrl(
          made, [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
      return made;
    }();
    return *method;
  }

  // An error that other code left on this thread would be taken for ours. Looking is the cheaper.
  static void clear_errors() {
    if (ERR_peek_error() != 0) ERR_clear_error();
  }

  SSL* ssl() const { return ssl_.get(); }

  void expect_server(const std::string& name) {
    X509_VERIFY_PARAM* checks = SSL_get0_param(ssl());
    if (X509_VERIFY_PARAM_set1_ip_asc(checks, name.c_str()) == 1) return;
    X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (X509_VERIFY_PARAM_set1_host(checks, name.c_str(), name.size()) != 1 ||
        SSL_set_tlsext_host_name(ssl(), name.c_str()) != 1) {
      throw std::system_error(TlsError::bad_settings, fmt::format("bad server name '{}'", name));
    }
  }

  void shake_hands() {
    clear_errors();
    const int result = SSL_do_handshake(ssl());
    if (result == 1) {
      state_ = State::open;
      disarm();
      wire_->establish();
    } else if (SSL_get_error(ssl(), result) != SSL_ERROR_WANT_READ) {
      const long verdict = SSL_get_verify_result(ssl());
      const std::string cause = take_openssl_error();
      verdict == X509_V_OK ? fail(TlsError::handshake_failed, cause)
                           : fail(TlsError::untrusted_peer, X509_verify_cert_error_string(verdict));
    }
  }

  // Once the input is used up and nothing is buffered, one more call could only say WANT_READ.
  void read_records() {
    std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> plain;
    while (!input_.empty() || SSL_has_pending(ssl()) == 1) {
      clear_errors();
      std::size_t count = 0;
      if (SSL_read_ex(ssl(), plain.data(), plain.size(), &count) == 1) {
        wire_->deliver({plain.data(), count});
        continue;
      }
      const int why = SSL_get_error(ssl(), 0);
      if (why == SSL_ERROR_WANT_READ && !input_.empty()) continue;
      if (why == SSL_ERROR_ZERO_RETURN) {
        state_ = State::peer_finished;
        wire_->end_input();
      } else if (why != SSL_ERROR_WANT_READ) {
        fail(TlsError::bad_record, take_openssl_error());
      }
      return;
    }
  }

  std::size_t write_records(std::string_view bytes) {
    std::size_t done = 0;
    for (std::size_t count = 0; done < bytes.size(); done += count) {
      clear_errors();
      if (SSL_write_ex(ssl(), &bytes[done], bytes.size() - done, &count) == 1) continue;
      if (SSL_get_error(ssl(), 0) != SSL_ERROR_WANT_READ) {
        fail(TlsError::bad_record, take_openssl_error());
      }
      break;
    }
    return done;
  }

  void resume_output() {
    stalled_.discard(write_records(stalled_.view()));
    if (!stalled_.empty()) return;
    disarm();
    if (has_output_ended_) on_output_ended();
  }

  void ring() override { fail(TlsError::handshake_timeout, {}); }

  void fail(std::error_code error, std::string_view cause) {
    state_ = State::failed;
    disarm();
    wire_->fail(error, fmt::format("{}{}{}", error.message(), cause.empty() ? "" : ": ", cause));
  }

  std::unique_ptr<SSL, void (*)(SSL*)> ssl_;
  Duration timeout_;
  net::Wire* wire_ = nullptr;
  std::string_view input_;
  ByteBuffer stalled_;
  State state_ = State::shaking_hands;
  bool has_output_ended_ = false;
};

}  // namespace

std::unique_ptr<net::Filter> make_tls_filter(SslContext context, const TlsSettings& settings,
                                             std::string server_name) {
  return std::make_unique<TlsFilter>(context.get(), settings, server_name);
}

}  // namespace troupe::detail
