#include "servers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>

#include "troupe/cluster/errors.hpp"

namespace troupe::cluster::detail {
namespace {

constexpr auto nowhere = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == nowhere) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n/") + 1 - first);
}

bool is_port(std::string_view text) {
  std::uint16_t port = 0;
  const char* stop = std::from_chars(text.data(), text.data() + text.size(), port).ptr;
  return stop == text.data() + text.size() && port != 0;
}

Server parse_server(std::string_view rest) {
  std::string scheme = "nats";
  if (const std::size_t end = rest.find("://"); end != nowhere) {
    scheme = rest.substr(0, end);
    for (char& c : scheme) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    rest.remove_prefix(end + 3);
  }
  const std::string_view address = rest.substr(rest.rfind('@') + 1);
  std::string_view host = address;
  bool has_good_port = true;
  if (const std::size_t colon = address.rfind(':'); colon != nowhere && !address.ends_with(']')) {
    host = address.substr(0, colon);
    has_good_port = is_port(address.substr(colon + 1));
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  const std::string label = fmt::format("{}://{}", scheme, address);
  if (host.empty() || !has_good_port || (scheme != "nats" && scheme != "tls")) {
    throw Unavailable(fmt::format("'{}' is not nats://HOST:PORT or tls://HOST:PORT", label));
  }
  return {fmt::format("{}://{}", scheme, rest), std::string{host}, label, scheme == "tls"};
}

}  // namespace

std::vector<Server> parse_servers(std::string_view urls) {
  std::vector<Server> servers;
  while (!urls.empty()) {
    const std::size_t end = std::min(urls.find(','), urls.size());
    const std::string_view url = trimmed(urls.substr(0, end));
    if (!url.empty()) servers.push_back(parse_server(url));
    urls.remove_prefix(std::min(end + 1, urls.size()));
  }
  if (servers.empty()) throw Unavailable("no NATS server was named; give nats://HOST:PORT");
  return servers;
}

}  // namespace troupe::cluster::detail
