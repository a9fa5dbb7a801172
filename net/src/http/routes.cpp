#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <stdexcept>

#include "http/site.hpp"
#include "http/syntax.hpp"

namespace troupe {
namespace {

using net::http::Request;
using net::http::Response;

constexpr std::string_view rest_of_path_mark = "...}";

/// Removes a slash and the segment after it.
std::string_view cut_segment(std::string_view& path) {
  const std::string_view segment = path.substr(1, path.find('/', 1) - 1);
  path.remove_prefix(1 + segment.size());
  return segment;
}

std::string_view placeholder_name(std::string_view segment) {
  const std::size_t ending = segment.ends_with(rest_of_path_mark) ? rest_of_path_mark.size() : 1;
  return segment.substr(1, segment.size() - 1 - ending);
}

std::vector<std::string> parse_route_pattern(std::string_view pattern) {
  const auto refuse = [pattern](std::string_view why) {
    throw std::invalid_argument(fmt::format("bad route {:?}: {}", pattern, why));
  };
  if (!pattern.starts_with('/')) refuse("it must start with a slash");
  if (pattern.find('?') != std::string_view::npos) refuse("leave the query to Request::query");
  std::vector<std::string> segments;
  std::set<std::string_view> names;
  for (std::string_view rest = pattern; !rest.empty();) {
    const std::string_view segment = cut_segment(rest);
    segments.emplace_back(segment);
    if (segment.find_first_of("{}") == std::string_view::npos) continue;
    if (!segment.starts_with('{') || !segment.ends_with('}') ||
        !detail::is_http_token(placeholder_name(segment))) {
      refuse("a {name} must be a whole segment");
    }
    if (!names.insert(placeholder_name(segment)).second) refuse("a name is used twice");
    if (segment.ends_with(rest_of_path_mark) && !rest.empty()) refuse("{name...} must come last");
  }
  return segments;
}

bool is_same_segment(std::string_view literal, std::string_view sent) {
  return literal == sent ||
         (sent.find('%') != std::string_view::npos && literal == detail::percent_decode(sent));
}

/// Fills in `request.params`.
bool match_route(const std::vector<std::string>& segments, std::string_view path,
                 Request& request) {
  request.params.clear();
  for (const std::string_view wanted : segments) {
    if (!path.starts_with('/')) return false;
    const bool takes_rest = wanted.ends_with(rest_of_path_mark);
    const std::string_view sent =
        takes_rest ? std::exchange(path, {}).substr(1) : cut_segment(path);
    if (wanted.starts_with('{')) {
      if (sent.empty() && !takes_rest) return false;
      request.params.emplace_back(placeholder_name(wanted), detail::percent_decode(sent));
    } else if (!is_same_segment(wanted, sent)) {
      return false;
    }
  }
  return path.empty();
}

// FNV-1a, because a tag must be the same in every process that serves these bytes.
std::string entity_tag(std::string_view body) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : body) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("\"{:x}-{:016x}\"", body.size(), hash);
}

}  // namespace

namespace net::http {

Handler::Handler(Response fixed) : Handler(detail::FixedResponse{std::move(fixed)}) {}

Routes& Routes::add(std::string_view method, std::string_view pattern, Handler handler) {
  if (!detail::is_http_token(method) ||
      method.find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string_view::npos) {
    throw std::invalid_argument(fmt::format("{:?} is not a method in capitals", method));
  }
  routes_.push_back({std::string{method}, parse_route_pattern(pattern), std::move(handler)});
  return *this;
}

}  // namespace net::http

namespace detail {

HttpSite::Outcome HttpSite::answer(Request& request) const {
  const std::string_view method = request.method;
  const std::string_view path = request.path();
  std::set<std::string_view> allowed;
  for (const auto& route : routes_.routes_) {
    if (!match_route(route.segments, path, request)) continue;
    if (route.method == method || (method == "HEAD" && route.method == "GET")) {
      return std::visit([&](const auto& call) -> Outcome { return call(std::move(request)); },
                        route.handler.call_);
    }
    allowed.insert(route.method);
  }
  if (allowed.empty()) return net::http::text("nothing is at this path\n", 404);
  if (allowed.contains("GET")) allowed.insert("HEAD");
  return net::http::text("this path does not take this method\n", 405)
      .header("Allow", fmt::format("{}", fmt::join(allowed, ", ")));
}

FixedResponse::FixedResponse(Response response) : response_(std::move(response)) {
  if (response_.status() == 200 && !response_.headers().get("ETag")) {
    response_.header("ETag", entity_tag(response_.body().view()));
  }
}

Response FixedResponse::operator()(const Request& request) const {
  const bool is_read = request.method == "GET" || request.method == "HEAD";
  if (response_.status() != 200 || !is_read) return response_;
  for (std::string_view known : request.headers.list("If-None-Match")) {
    std::string_view tag = *response_.headers().get("ETag");
    consume_ignoring_case(known, "W/");
    consume_ignoring_case(tag, "W/");
    if (known != tag && known != "*") continue;
    Response unchanged{304};
    for (const auto& [name, value] : response_.headers().all()) unchanged.header(name, value);
    return unchanged;
  }
  return response_;
}

}  // namespace detail
}  // namespace troupe
