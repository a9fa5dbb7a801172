#include "service.hpp"

#include <cstdio>
#include <utility>

#include "actors/archive.hpp"
#include "actors/registry.hpp"
#include "actors/session.hpp"
#include "cluster.hpp"
#include "troupe/net/tls.hpp"
#include "web/site.hpp"

namespace chat {
namespace {

namespace net = troupe::net;

/// A client that has left this much unread is dropped.
constexpr std::size_t max_unread_bytes = std::size_t{10} * 1024 * 1024;

troupe::Task<House> open_on_one_machine(const Settings& settings) {
  troupe::Blocking<Database> database{settings.data};
  co_await database.ready();
  const auto archive = troupe::spawn<Archive>(std::move(database), settings.retention);
  const Rooms rooms{History{archive}};
  const auto registry =
      troupe::spawn_on<Registry>(troupe::shard_count() - 1, rooms, settings.max_rooms);
  co_return House{.history = archive, .rooms = rooms, .directory = registry};
}

troupe::Task<SharedHouse> open_house(const Settings& settings) {
  auto opening =
      settings.nats.url.empty() ? open_on_one_machine(settings) : open_in_cluster(settings);
  House house = co_await opening;
  if (!settings.password.empty()) house.doorkeeper = troupe::spawn<Doorkeeper>(settings.password);
  house.rate = settings.rate;
  co_return std::make_shared<const House>(std::move(house));
}

}  // namespace

troupe::Task<Service> start(Settings settings) {
  net::ServeOptions options{.max_connections = settings.max_connections,
                            .connection = {.write_limit = max_unread_bytes}};
  if (!settings.tls_cert.empty()) {
    options.connection.filter = co_await net::Tls::server({settings.tls_cert, settings.tls_key});
  }

  Service service{co_await open_house(settings)};
  options.address = settings.tcp;
  service.tcp = co_await net::serve<Session>(options, service.house);
  options.address = settings.http;
  service.http = co_await serve_site(options, service.house, settings.origins);
  co_return service;
}

troupe::Task<> serve(Settings settings) {
  const Service service = co_await start(settings);
  troupe::Task<> stop_requested = troupe::shutdown_signal();

  const bool is_secure = !settings.tls_cert.empty();
  fmt::print("listening on tcp://{}\n", service.tcp.address());
  fmt::print("listening on {}://{}\n", is_secure ? "https" : "http", service.http.address());
  std::fflush(stdout);

  // These two hold what no restart could bring back, so without either the process had better end.
  const auto first =
      co_await troupe::when_any(std::move(stop_requested), service.house->history.stopped(),
                                service.house->directory.stopped());
  if (first.index() != 0)
    throw troupe::Error("the history or the directory has failed; see the log");
  service.house->last_orders.publish(LastOrders{});
}

}  // namespace chat
