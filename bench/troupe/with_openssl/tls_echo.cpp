#include <troupe/net/tls.hpp>

#include "serving.hpp"

namespace bench::tls_echo {
namespace {

namespace net = troupe::net;

troupe::Task<> app(Arguments) {
  const auto tls = co_await net::Tls::server({BENCH_TLS_IDENTITY, BENCH_TLS_IDENTITY});
  co_await announce_and_wait(
      net::serve<Echo>({.address = "127.0.0.1:0", .connection = {.filter = tls}}));
}

const Workload workload{"tls_echo", in_service<app>};

}  // namespace
}  // namespace bench::tls_echo
