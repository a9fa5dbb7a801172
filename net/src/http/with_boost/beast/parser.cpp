#include "http/with_boost/parser.hpp"

#include <fmt/format.h>

// Beast includes Asio, whose older versions do not notice that libc++ has dropped std::result_of.
#define BOOST_ASIO_HAS_STD_INVOKE_RESULT 1
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/version.hpp>

#include "http/syntax.hpp"
#include "troupe/core/pooled.hpp"

namespace troupe::detail {
namespace {

namespace beast = boost::beast;
using beast::http::field;

std::string_view standard(beast::string_view text) { return {text.data(), text.size()}; }

/// Ignores everything, so that a parser overrides only what it needs.
template <bool is_request>
class QuietParser : public beast::http::basic_parser<is_request> {
 protected:
  using Text = beast::string_view;
  using Code = beast::error_code;

  /// Returns how much it took.
  std::size_t parse(std::string_view bytes) {
    Code error;
    const std::size_t taken =
        this->put(boost::asio::const_buffer{bytes.data(), bytes.size()}, error);
    if (error == beast::http::error::body_limit) throw BadHttp(413, "the body is too large");
    if (error && error != beast::http::error::need_more) throw BadHttp(400, error.message());
    return taken;
  }

  void parse_head(std::string_view head) {
    this->header_limit(UINT32_MAX);
    if (parse(head) != head.size() || !this->is_header_done()) throw BadHttp(400, "bad headers");
  }

  static void keep(net::http::Headers& headers, Text name, Text value) {
    try {
      headers.add(standard(name), standard(value));
    } catch (const std::invalid_argument& fault) {
      throw BadHttp(400, fault.what());
    }
  }

 private:
  void on_request_impl(beast::http::verb, Text, Text, int, Code&) override {}
  void on_response_impl(int, Text, int, Code&) override {}
#if BOOST_VERSION >= 109000
  void on_trailer_field_impl(field, Text, Text, Code&) override {}
#endif
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  std::size_t on_body_impl(Text, Code&) override { return 0; }
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  std::size_t on_chunk_body_impl(std::uint64_t, Text piece, Code& error) override {
    return on_body_impl(piece, error);
  }
  void on_finish_impl(Code&) override {}
};

class BeastRequestParser final : public RequestParser, public Pooled, private QuietParser<true> {
 public:
  BeastRequestParser(std::string_view head, std::size_t max_body_bytes) {
    body_limit(max_body_bytes);
    parse_head(head);
    parsed.keeps_alive = keep_alive();
    if (hosts_ > 1 || (hosts_ == 0 && !parsed.is_http_1_0)) {
      throw BadHttp(400, "a request needs exactly one Host header");
    }
  }

  bool read_body(net::Input& input) override {
    while (!is_done()) {
      const std::size_t taken = can_parse(input.view()) ? parse(input.view()) : 0;
      if (taken == 0) return false;
      input.skip(taken);
    }
    parsed.request.body = body_.take();
    return true;
  }

 private:
  bool can_parse(std::string_view bytes) const {
    if (!chunked()) return !bytes.empty();
    // From 1.87 Beast takes the last chunk, and then its trailer line by line. Holding the trailer
    // back until it is whole keeps it under the framer's limit.
    if (has_last_chunk_) return bytes.starts_with("\r\n") || bytes.find("\r\n\r\n") != bytes.npos;
    // Older versions take both at once, and assert that they are given at least this much.
    return bytes.size() >= std::string_view{"0\r\n\r\n"}.size();
  }

  void on_request_impl(beast::http::verb, Text method, Text target, int version, Code&) override {
    parsed.request.method = standard(method);
    parsed.request.target = standard(target);
    parsed.is_http_1_0 = version == 10;
  }

  void on_field_impl(field known, Text name, Text value, Code&) override {
    // Before 1.90 trailers come here too. One must not pass for a header that a proxy has checked.
    if (is_header_done()) return;
    if (known == field::host) ++hosts_;
    if (known == field::transfer_encoding) check_coding(standard(value));
    if (known == field::expect && !parsed.is_http_1_0) {
      parsed.expects_continue = equals_ignoring_case(standard(value), "100-continue");
      if (!parsed.expects_continue) throw BadHttp(417, "only 100-continue can be expected");
    }
    keep(parsed.request.headers, name, value);
  }

  // Beast takes an unknown coding to mean no body, so the body would pass for the next request.
  void check_coding(std::string_view coding) const {
    if (parsed.is_http_1_0) throw BadHttp(400, "HTTP/1.0 has no Transfer-Encoding");
    if (!equals_ignoring_case(coding, "chunked")) {
      throw BadHttp(chunked() ? 501 : 400, "the only Transfer-Encoding here is chunked");
    }
  }

  void on_chunk_header_impl(std::uint64_t size, Text, Code&) override {
    has_last_chunk_ = size == 0;
  }

  std::size_t on_body_impl(Text piece, Code&) override {
    body_.append(standard(piece));
    return piece.size();
  }

  ByteBuffer body_;
  int hosts_ = 0;
  bool has_last_chunk_ = false;
};

class BeastResponseParser final : private QuietParser<false> {
 public:
  explicit BeastResponseParser(std::string_view text) {
    skip(true);
    parse_head(text);
  }

  ResponseHead head;

 private:
  void on_response_impl(int status, Text, int, Code&) override { head.status = status; }
  void on_field_impl(field, Text name, Text value, Code&) override {
    keep(head.headers, name, value);
  }
};

}  // namespace

std::unique_ptr<RequestParser> RequestParser::start(std::string_view head,
                                                    std::size_t max_body_bytes) {
  return std::make_unique<BeastRequestParser>(head, max_body_bytes);
}

ResponseHead parse_response_head(std::string_view head) { return BeastResponseParser{head}.head; }

std::string_view http_status_phrase(int status) {
  const auto known = beast::http::int_to_status(static_cast<unsigned>(status));
  return known == beast::http::status::unknown ? "" : standard(beast::http::obsolete_reason(known));
}

}  // namespace troupe::detail
