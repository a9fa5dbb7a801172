// The server's side of the opening handshake.

#include <fmt/format.h>

#include <algorithm>

#include "http/syntax.hpp"
#include "with_websocket/keys.hpp"
#include "with_websocket/state.hpp"

namespace troupe::net {
namespace {

/// As people write it, reduced to what a browser would send.
std::string_view tidy_site(std::string_view site, std::string_view default_port) {
  site = detail::trim_blanks(site);
  if (site.ends_with('/')) site.remove_suffix(1);
  if (site.ends_with(default_port)) site.remove_suffix(default_port.size());
  return site;
}

// The scheme is not compared with our own, which a proxy that ends TLS would hide.
bool is_allowed_origin(std::string_view origin, std::string_view host,
                       const std::vector<std::string>& others) {
  std::string_view origin_host = origin;
  const bool is_secure = detail::consume_ignoring_case(origin_host, "https://");
  const bool is_web = is_secure || detail::consume_ignoring_case(origin_host, "http://");
  const auto is_same = [port = is_secure ? ":443" : ":80"](std::string_view a, std::string_view b) {
    return detail::equals_ignoring_case(tidy_site(a, port), tidy_site(b, port));
  };
  return (is_web && is_same(origin_host, host)) ||
         std::any_of(others.begin(), others.end(), [&](std::string_view other) {
           return is_same(other, "*") || is_same(other, origin);
         });
}

std::optional<http::Response> refuse_handshake(const http::Request& request,
                                               const WebSocketOptions& options) {
  const http::Headers& headers = request.headers;
  if (request.method != "GET" || !headers.has("Upgrade", "websocket") ||
      !headers.has("Connection", "upgrade") || !headers.has("Sec-WebSocket-Version", "13")) {
    return http::text("this path is for WebSocket clients, of version 13\n", 426)
        .header("Upgrade", "websocket")
        .header("Sec-WebSocket-Version", "13");
  }
  if (!detail::is_websocket_key(headers.get("Sec-WebSocket-Key").value_or(""))) {
    return http::text("Sec-WebSocket-Key must be 16 bytes in base64\n", 400);
  }
  const std::optional<std::string_view> origin = headers.get("Origin");
  if (origin && !is_allowed_origin(*origin, headers.get("Host").value_or(""), options.origins)) {
    return http::text("pages of this Origin may not connect\n", 403);
  }
  return std::nullopt;
}

}  // namespace

http::Response accept_websocket(const http::Request& request, std::function<void(WebSocket)> opened,
                                const WebSocketOptions& options) {
  if (auto refusal = refuse_handshake(request, options)) return std::move(*refusal);
  const std::vector<std::string_view> offered = request.headers.list("Sec-WebSocket-Protocol");
  const auto agreed = std::find_first_of(options.protocols.begin(), options.protocols.end(),
                                         offered.begin(), offered.end());
  const std::string protocol = agreed != options.protocols.end() ? *agreed : "";

  auto response = http::Response::upgrade(
      "websocket", [opened = std::move(opened), protocol, options](Connection connection) {
        opened(WebSocket{std::make_unique<detail::WebSocketState>(
            std::move(connection), detail::WebSocketRole::server, protocol, options)});
      });
  response.header("Sec-WebSocket-Accept",
                  detail::websocket_accept_for(*request.headers.get("Sec-WebSocket-Key")));
  if (!protocol.empty()) response.header("Sec-WebSocket-Protocol", protocol);
  return response;
}

}  // namespace troupe::net
