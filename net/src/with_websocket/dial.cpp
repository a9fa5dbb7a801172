// The client's side of the opening handshake.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "http/with_boost/framers.hpp"
#include "socket_error.hpp"
#include "troupe/net/tls.hpp"
#include "with_websocket/keys.hpp"
#include "with_websocket/state.hpp"
#include "with_websocket/url.hpp"

namespace troupe::net {
namespace {

/// Reading the system's authorities takes tens of milliseconds, so each shard keeps them.
struct SystemTrust final : detail::Service {
  std::optional<Tls> tls;
};

std::string handshake_request(const detail::WebSocketUrl& url, std::string_view key,
                              const WebSocketClientOptions& options) {
  http::Headers own{{"Upgrade", "websocket"},
                    {"Connection", "Upgrade"},
                    {"Sec-WebSocket-Key", key},
                    {"Sec-WebSocket-Version", "13"}};
  if (!options.headers.get("Host")) own.add("Host", url.host);
  if (const auto& protocols = options.websocket.protocols; !protocols.empty()) {
    own.add("Sec-WebSocket-Protocol", fmt::format("{}", fmt::join(protocols, ", ")));
  }
  return fmt::format("GET {} HTTP/1.1\r\n{}{}\r\n", url.target, own.text(), options.headers.text());
}

/// Returns the subprotocol.
std::string check_handshake_answer(const detail::ResponseHead& answer, std::string_view key,
                                   const std::vector<std::string>& offered) {
  const auto require = [](bool holds, const std::string& otherwise) {
    if (!holds) throw detail::BadHttp(400, otherwise);
  };
  const http::Headers& headers = answer.headers;
  require(answer.status == 101, fmt::format("the server answered {} {}", answer.status,
                                            detail::http_status_phrase(answer.status)));
  require(headers.has("Upgrade", "websocket") && headers.has("Connection", "upgrade"),
          "the server switched to another protocol");
  require(headers.get("Sec-WebSocket-Accept") == detail::websocket_accept_for(key),
          "the server's Sec-WebSocket-Accept is wrong");
  require(headers.list("Sec-WebSocket-Extensions").empty(),
          "the server chose an extension that was not offered");
  std::string protocol{headers.get("Sec-WebSocket-Protocol").value_or("")};
  require(protocol.empty() || std::find(offered.begin(), offered.end(), protocol) != offered.end(),
          "the server chose a subprotocol that was not offered");
  return protocol;
}

Task<WebSocket> dial_websocket(detail::WebSocketUrl url, WebSocketClientOptions options) {
  if (url.is_secure && !options.connect.connection.filter) {
    std::optional<Tls>& trust = detail::service<SystemTrust>().tls;
    if (!trust) trust = co_await Tls::client();
    options.connect.connection.filter = *trust;
  }
  const Instant deadline = saturating_add(now(), options.connect.timeout.length());
  const std::string key = detail::random_websocket_key();
  const std::string request = handshake_request(url, key, options);
  Connection connection = co_await connect(url.address, options.connect);
  connection.write(request);

  // Errors name the host alone, since a URL's query often holds a token.
  const auto failed = [&](std::string_view why) {
    return fmt::format("no WebSocket handshake with {}: {}", url.address, why);
  };
  try {
    detail::HeadFramer framer{http::Limits{}.max_head_bytes};
    const std::optional<Bytes> head = co_await timeout_at(deadline, connection.receive(framer));
    if (!head) throw detail::BadHttp(400, "the server hung up");
    std::string protocol = check_handshake_answer(detail::parse_response_head(head->view()), key,
                                                  options.websocket.protocols);
    co_return WebSocket{std::make_unique<detail::WebSocketState>(
        std::move(connection), detail::WebSocketRole::client, std::move(protocol),
        options.websocket)};
  } catch (const detail::BadHttp& fault) {
    throw detail::SocketError(CloseCode::protocol_error, failed(fault.what()));
  } catch (const std::system_error& failure) {
    throw detail::SocketError(failure.code(), failed(failure.what()));
  } catch (const Timeout&) {
    throw Timeout(failed("timed out"));
  }
}

}  // namespace

Task<WebSocket> connect_websocket(std::string url, WebSocketClientOptions options) {
  co_return co_await dial_websocket(detail::parse_websocket_url(url), std::move(options));
}

}  // namespace troupe::net
