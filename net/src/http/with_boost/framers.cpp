#include "http/with_boost/framers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "http/syntax.hpp"

namespace troupe::detail {
namespace {

/// A client that thinks it talks to a proxy sends a whole URL, whose host then counts as `Host`.
void reduce_target_to_path(net::http::Request& request) {
  std::string_view rest = request.target;
  if (rest.starts_with('/') || rest == "*") return;
  if (!consume_ignoring_case(rest, "http://") && !consume_ignoring_case(rest, "https://")) {
    throw BadHttp(400, "the target must be a path");
  }
  const std::string_view host = rest.substr(0, rest.find_first_of("/?"));
  rest.remove_prefix(host.size());
  request.headers.remove("Host");
  request.headers.add("Host", host);
  request.target = fmt::format("{}{}", rest.starts_with('/') ? "" : "/", rest);
}

}  // namespace

std::optional<Bytes> HeadFramer::next(net::Input& input) {
  constexpr char tls_handshake = 0x16;
  while (searched <= 1 && input.view().starts_with("\r\n")) {
    input.skip(2);
    searched = 0;
  }
  const std::string_view text = input.view().substr(0, max_bytes);
  if (text.starts_with(tls_handshake)) throw BadHttp(400, "this port speaks plain HTTP, not TLS");
  for (auto end = text.find('\n', searched); end != text.npos; end = text.find('\n', end + 1)) {
    if (end == 0 || text[end - 1] != '\r') throw BadHttp(400, "lines must end in CRLF, not LF");
    if (end >= 2 && text[end - 2] == '\n') {
      searched = 0;
      return input.take(end + 1);
    }
  }
  searched = text.size();
  if (input.size() <= max_bytes) return std::nullopt;
  const bool is_first_line = text.find('\n') == text.npos;
  throw BadHttp(is_first_line ? 414 : 431,
                fmt::format("the first line and the headers exceed {} bytes", max_bytes));
}

std::optional<RequestFramer::Event> RequestFramer::next(net::Input& input) {
  try {
    return next_or_throw(input);
  } catch (const BadHttp& fault) {
    if (fault.status != 413) return fault;
    return BadHttp{413, fmt::format("the body exceeds {} bytes", max_body_bytes_)};
  }
}

std::optional<RequestFramer::Event> RequestFramer::next_or_throw(net::Input& input) {
  if (!parser_) {
    const std::optional<Bytes> head = head_.next(input);
    if (!head && input.size() == 0) return std::nullopt;
    if (head) {
      parser_ = RequestParser::start(head->view(), max_body_bytes_);
      reduce_target_to_path(parser_->parsed.request);
      has_reported_wait_ = false;
    }
  }
  if (parser_ && parser_->read_body(input)) {
    has_reported_wait_ = false;
    return std::move(std::exchange(parser_, nullptr)->parsed);
  }
  if (input.size() > max_bytes) throw BadHttp(400, "a chunk's header or the trailer is too long");
  if (input.has_ended()) throw BadHttp(400, "the request ends early");
  if (std::exchange(has_reported_wait_, true)) return std::nullopt;
  if (parser_) return BodyAwaited{parser_->parsed.expects_continue};
  return HeadAwaited{};
}

}  // namespace troupe::detail
