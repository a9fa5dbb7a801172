#include "cluster.hpp"

#include "with_cluster/shared_archive.hpp"
#include "with_cluster/shared_registry.hpp"

namespace chat {

troupe::Task<House> open_in_cluster(Settings settings) {
  const troupe::cluster::Node node = co_await connect_to_nats(settings.nats);
  const auto archive = troupe::spawn<SharedArchive>(co_await open_ledger(node, settings));
  const Rooms rooms{History{archive}};
  const auto registry = troupe::spawn<SharedRegistry>(node, rooms, settings.max_rooms);
  archive.send(SharedArchive::Introduce{registry});
  co_await registry.started();
  co_return House{.history = archive, .rooms = rooms, .directory = registry};
}

}  // namespace chat
