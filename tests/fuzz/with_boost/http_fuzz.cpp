// Requests parse alike however they are cut, keep to their limits, and can be routed.

#include <fmt/format.h>

#include "../pieces.hpp"
#include "http/site.hpp"
#include "http/with_boost/framers.hpp"

namespace {

using namespace troupe;
namespace http = net::http;

constexpr std::size_t max_body_bytes = 100;

std::string describe_request(http::Request request) {
  static const detail::HttpSite site{
      http::Routes{}.get("/", http::text("home")).post("/a/{b}/{c...}", http::text("deep"))};
  if (request.body.size() > max_body_bytes) std::abort();
  std::string story = fmt::format("<{} {} {} {}", request.method, request.target,
                                  request.query("q").value_or(""), request.body.view());
  for (const auto& [name, value] : request.headers.all())
    story += fmt::format(" {}={}", name, value);
  return story + std::to_string(std::get<http::Response>(site.answer(request)).status());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::require_one_story(data, size, [size] {
    return [framer = detail::RequestFramer{size, max_body_bytes}](net::Input& input,
                                                                  std::string& story) mutable {
      auto event = framer.next(input);
      if (!event) return false;
      if (const auto* fault = std::get_if<detail::BadHttp>(&*event)) throw *fault;
      if (auto* parsed = std::get_if<detail::ParsedRequest>(&*event)) {
        story += describe_request(std::move(parsed->request));
      }
      return true;
    };
  });
  try {
    detail::parse_response_head({reinterpret_cast<const char*>(data), size});
  } catch (const detail::BadHttp&) {  // which is how it refuses
  }
  return 0;
}
