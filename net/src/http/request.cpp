#include "troupe/net/http/request.hpp"

#include <fmt/format.h>

#include "http/syntax.hpp"
#include "troupe/timers/misuse.hpp"

namespace troupe::net::http {

const std::string& Request::param(std::string_view name) const {
  for (const auto& [key, value] : params) {
    if (key == name) return value;
  }
  throw Misuse(fmt::format("this request's route has no {{{}}}", name));
}

std::optional<std::string> Request::query(std::string_view name) const {
  std::string_view rest = target;
  detail::cut_before(rest, '?');
  while (!rest.empty()) {
    std::string_view pair = detail::cut_before(rest, '&');
    if (detail::percent_decode(detail::cut_before(pair, '='), true) == name) {
      return detail::percent_decode(pair, true);
    }
  }
  return std::nullopt;
}

}  // namespace troupe::net::http
