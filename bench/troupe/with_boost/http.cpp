// A route whose handler makes its response for each request.
#include <troupe/net/http.hpp>

#include "serving.hpp"

namespace bench::hello {
namespace {

namespace http = troupe::net::http;

troupe::Task<> app(Arguments) {
  http::Routes routes;
  routes.get("/hello", [](const http::Request&) { return http::text("hello, world\n"); });
  return announce_and_wait(http::serve("127.0.0.1:0", routes));
}

const Workload workload{"http", in_service<app>};

}  // namespace
}  // namespace bench::hello
