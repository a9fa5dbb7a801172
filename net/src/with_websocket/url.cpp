#include "with_websocket/url.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "http/syntax.hpp"

namespace troupe::detail {

WebSocketUrl parse_websocket_url(std::string_view url) {
  constexpr std::string_view spaces = " \t\r\n";
  url.remove_prefix(std::min(url.size(), url.find_first_not_of(spaces)));
  url = url.substr(0, url.find_last_not_of(spaces) + 1);

  const bool is_secure = consume_ignoring_case(url, "wss://");
  if (!is_secure && !consume_ignoring_case(url, "ws://")) {
    throw std::invalid_argument("a WebSocket URL starts with ws:// or wss://");
  }
  url = url.substr(0, url.find('#'));
  const std::string_view host = url.substr(0, url.find_first_of("/?"));
  url.remove_prefix(host.size());
  if (host.find('@') != std::string_view::npos) {
    throw std::invalid_argument("a WebSocket URL cannot hold a user: send an Authorization header");
  }
  const bool has_port = !host.ends_with(']') && host.find(':') != std::string_view::npos;
  const net::Address address{has_port ? std::string{host}
                                      : fmt::format("{}:{}", host, is_secure ? 443 : 80)};
  if (address.is_unix() || host.find_first_of(spaces) != std::string_view::npos) {
    throw std::invalid_argument(fmt::format("{:?} is not a host and a port", host));
  }

  std::string target = url.starts_with('/') ? "" : "/";
  for (const char letter : url) {
    const auto byte = static_cast<unsigned char>(letter);
    target += byte > ' ' && byte < 0x7f ? std::string{letter} : fmt::format("%{:02X}", byte);
  }
  return {is_secure, address, std::string{host}, std::move(target)};
}

}  // namespace troupe::detail
