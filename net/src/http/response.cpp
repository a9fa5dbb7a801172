#include "troupe/net/http/response.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "http/syntax.hpp"

namespace troupe::net::http {

Response::Response(int status) : status_(status) {
  if (status < 200 || status > 599) {
    throw std::invalid_argument(fmt::format("{} is not a status from 200 to 599", status));
  }
}

Response::Response(int status, std::string_view content_type, Bytes body) : Response(status) {
  headers_.add("Content-Type", content_type);
  body_ = std::move(body);
}

Response Response::upgrade(std::string_view protocol, Takeover takeover) {
  if (!takeover) throw std::invalid_argument("an upgrade needs a function to take the connection");
  Response response;
  response.status_ = 101;
  response.headers_.add("Upgrade", protocol);
  response.takeover_ = std::move(takeover);
  return response;
}

Response& Response::header(std::string_view name, std::string_view value) & {
  for (const char* own : {"Content-Length", "Transfer-Encoding", "Connection", "Date"}) {
    if (detail::equals_ignoring_case(name, own)) {
      throw std::invalid_argument(fmt::format("the server writes {} itself: leave it out", own));
    }
  }
  if (detail::equals_ignoring_case(name, "Content-Type")) {
    Headers replaced = headers_;
    replaced.remove(name);
    replaced.add(name, value);
    headers_ = std::move(replaced);
  } else {
    headers_.add(name, value);
  }
  return *this;
}

Response text(std::string_view body, int status) {
  return {status, "text/plain; charset=utf-8", Bytes{body}};
}

Response html(std::string_view body, int status) {
  return {status, "text/html; charset=utf-8", Bytes{body}};
}

Response json(std::string_view body, int status) {
  return {status, "application/json", Bytes{body}};
}

Response redirect(std::string_view location, int status) {
  return Response{status}.header("Location", location);
}

}  // namespace troupe::net::http
