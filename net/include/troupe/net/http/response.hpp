#pragma once

#include <functional>
#include <string_view>
#include <utility>

#include "troupe/net/connection.hpp"
#include "troupe/net/http/headers.hpp"

namespace troupe::net::http {

/// A whole response. Copies share the body.
class Response {
 public:
  using Takeover = std::function<void(Connection)>;

  /// Throws std::invalid_argument unless `status` is from 200 to 599.
  explicit Response(int status = 200);
  Response(int status, std::string_view content_type, Bytes body);

  /// 101: the server sends this, then gives the connection and its unread input to `takeover`.
  static Response upgrade(std::string_view protocol, Takeover takeover);

  /// Adds a header; a Content-Type replaces the former one. Throws as `Headers::add` does, and for
  /// those that the server writes itself: Content-Length, Transfer-Encoding, Connection and Date.
  Response& header(std::string_view name, std::string_view value) &;
  Response header(std::string_view name, std::string_view value) && {
    return std::move(header(name, value));
  }

  int status() const { return status_; }
  const Headers& headers() const { return headers_; }
  const Bytes& body() const { return body_; }
  const Takeover& takeover() const { return takeover_; }

 private:
  int status_;
  Headers headers_;
  Bytes body_;
  Takeover takeover_;
};

/// Each sets the content type, and sends `body` as it is: escaping is the caller's job.
Response text(std::string_view body, int status = 200);
Response html(std::string_view body, int status = 200);
Response json(std::string_view body, int status = 200);

Response redirect(std::string_view location, int status = 303);

}  // namespace troupe::net::http
