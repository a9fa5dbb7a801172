#include "program/serve.hpp"

#include <cstdio>
#include <exception>
#include <utility>

#include "program/signals.hpp"
#include "service.hpp"

namespace chat {
namespace {

/// It never returns.
troupe::Task<> reload_on(troupe::net::Signals& requests, const Service& service,
                         const Arguments& arguments) {
  while (true) {
    co_await requests.receive();
    try {
      const auto invocation =
          co_await troupe::blocking(&parse_command_line, arguments, Occasion::reload);
      co_await reload(service, invocation.value().settings);
      troupe::log::info("reloaded any certificate and password; other settings take a restart");
    } catch (const std::exception& error) {
      troupe::log::error("the reload failed, so nothing has changed: {}", error.what());
    }
  }
}

}  // namespace

troupe::Task<> serve(Settings settings, Arguments arguments) {
  // Starting can take long, and a request that comes meanwhile should not be lost.
  troupe::net::Signals requests = reload_requests();
  const Service service = co_await start(std::move(settings));
  troupe::Task<> stop_requested = troupe::shutdown_signal();

  // Unlike fmt::print, this does not throw if nobody reads it.
  std::fputs(fmt::format("listening on tcp://{}\nlistening on {}://{}\n", service.tcp.address(),
                         service.tls ? "https" : "http", service.http.address())
                 .c_str(),
             stdout);
  std::fflush(stdout);

  // These two hold what no restart could bring back, so without either the process had better end.
  const auto first = co_await troupe::when_any(
      std::move(stop_requested), service.house->history.stopped(),
      service.house->directory.stopped(), reload_on(requests, service, arguments));
  if (first.index() != 0)
    throw troupe::Error("the history or the directory has failed; see the log");
  service.house->last_orders.publish(LastOrders{});
}

}  // namespace chat
