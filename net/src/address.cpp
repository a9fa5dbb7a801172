#include "troupe/net/address.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace troupe::net {
namespace {

[[noreturn]] void refuse_address(std::string_view text, std::string_view why) {
  constexpr std::size_t max_shown = 120;
  std::string shown{text.substr(0, max_shown)};
  std::replace_if(shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  throw std::invalid_argument(fmt::format("'{}' is not an address: {}", shown, why));
}

std::string in_lower_case(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

bool remove_scheme(std::string_view& text, std::string_view scheme) {
  if (in_lower_case(text.substr(0, scheme.size())) != scheme) return false;
  text.remove_prefix(scheme.size());
  return true;
}

/// Empty if nothing is wrong.
std::string_view fault_in_host_name(std::string_view name) {
  constexpr std::size_t max_name_bytes = 253;
  if (name.empty()) return "the host is missing; use 127.0.0.1 for this machine, 0.0.0.0 for all";
  if (name.size() > max_name_bytes) return "a host name has at most 253 bytes";
  // The system would read "10.1" or "0x7f.1" as IP addresses that nobody meant.
  if (name.find(':') != std::string_view::npos || name.starts_with("0x") ||
      name.find_first_not_of("0123456789.") == std::string_view::npos) {
    return "the IP address is malformed";
  }
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") != std::string_view::npos) {
    return "a host name has only letters, digits, dots, hyphens and underscores";
  }
  return {};
}

}  // namespace

Address::Address(std::string_view host, std::uint16_t port) {
  if (auto ip = parse_ip(host)) {
    endpoint_ = std::move(*ip);
  } else {
    name_ = in_lower_case(host);
    if (const auto fault = fault_in_host_name(name_); !fault.empty()) refuse_address(host, fault);
  }
  endpoint_.port = port;
}

Address Address::parse(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  text = text.substr(0, text.find_last_not_of(spaces) + 1);

  std::string_view rest = text;
  if (remove_scheme(rest, "unix:")) {
    if (rest.empty() || rest.find('\0') != std::string_view::npos) {
      refuse_address(text, "a path must follow 'unix:'");
    }
    return Endpoint{.family = Endpoint::Family::local, .path = std::string{rest}};
  }
  remove_scheme(rest, "tcp://");
  if (rest.find("://") != std::string_view::npos)
    refuse_address(text, "write HOST:PORT, not a URL");

  const std::size_t colon = rest.rfind(':');
  if (colon == std::string_view::npos || rest.ends_with(']')) {
    refuse_address(text, "write HOST:PORT, as in 127.0.0.1:8080");
  }
  std::string_view host = rest.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']') && host.find(':') != std::string_view::npos) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find(':') != std::string_view::npos) {
    refuse_address(text, "an IPv6 address goes in brackets, as in [::1]:8080");
  } else if (host.empty()) {
    refuse_address(text, fault_in_host_name(host));
  } else if (in_lower_case(host) == "unix") {
    refuse_address(text, "write unix:PATH for a Unix socket");
  }

  std::uint16_t port = 0;
  const char* end = rest.data() + rest.size();
  const auto [stop, error] = std::from_chars(rest.data() + colon + 1, end, port);
  if (error != std::errc{} || stop != end) {
    refuse_address(text, "the port must be a number from 0 to 65535");
  }
  return {host, port};
}

std::string Address::host() const {
  if (!name_.empty()) return name_;
  return is_unix() ? endpoint_.path : ip_to_string(endpoint_);
}

std::optional<Endpoint> Address::endpoint() const {
  return name_.empty() ? std::optional{endpoint_} : std::nullopt;
}

std::string Address::to_string() const {
  return name_.empty() ? troupe::to_string(endpoint_) : fmt::format("{}:{}", name_, port());
}

}  // namespace troupe::net
