#include "service.hpp"

#include <utility>

#include "actors/archive.hpp"
#include "actors/registry.hpp"
#include "actors/session.hpp"
#include "cluster.hpp"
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
  Service service;
  if (!settings.tls_cert.empty()) {
    service.tls = co_await net::Tls::server({settings.tls_cert, settings.tls_key});
    options.connection.filter = *service.tls;
  }

  service.house = co_await open_house(settings);
  options.address = settings.tcp;
  service.tcp = co_await net::serve<Session>(options, service.house);
  options.address = settings.http;
  service.http = co_await serve_site(options, service.house, settings.origins);
  co_return service;
}

troupe::Task<> reload(const Service& service, Settings settings) {
  const troupe::Ref<Doorkeeper> doorkeeper = service.house->doorkeeper;
  if (service.tls.has_value() == settings.tls_cert.empty()) {
    throw troupe::Error("turning TLS on or off takes a restart");
  }
  if (static_cast<bool>(doorkeeper) == settings.password.empty()) {
    throw troupe::Error("turning the password on or off takes a restart");
  }
  if (service.tls) co_await service.tls->reload(settings.tls_cert, settings.tls_key);
  if (doorkeeper) co_await doorkeeper.ask(NewPassword{settings.password});
}

}  // namespace chat
