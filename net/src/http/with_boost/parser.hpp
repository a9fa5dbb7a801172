#pragma once

// All that Troupe asks of Boost.Beast, which only beast/parser.cpp includes.

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "troupe/net/framing.hpp"
#include "troupe/net/http/request.hpp"

namespace troupe::detail {

/// What is wrong with a message, and the status that says so.
class BadHttp : public std::runtime_error {
 public:
  BadHttp(int code, const std::string& why) : std::runtime_error(why), status(code) {}
  int status;
};

struct ParsedRequest {
  net::http::Request request;
  bool is_http_1_0 = false;
  bool keeps_alive = false;
  bool expects_continue = false;
};

/// Parses one request, and throws `BadHttp`.
class RequestParser {
 public:
  virtual ~RequestParser() = default;
  /// `head` is whole, with its blank line.
  static std::unique_ptr<RequestParser> start(std::string_view head, std::size_t max_body_bytes);

  /// Takes what it can of the body, and says whether the request is complete.
  virtual bool read_body(net::Input& input) = 0;

  ParsedRequest parsed;
};

struct ResponseHead {
  int status = 0;
  net::http::Headers headers;
};

/// Throws `BadHttp`.
ResponseHead parse_response_head(std::string_view head);

std::string_view http_status_phrase(int status);

}  // namespace troupe::detail
