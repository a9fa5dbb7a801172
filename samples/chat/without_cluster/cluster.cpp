#include "cluster.hpp"

namespace chat {
namespace {

constexpr const char* no_cluster = "--nats: this build has no troupe::cluster";

}  // namespace

troupe::Task<House> open_in_cluster(Settings) { throw troupe::Error(no_cluster); }

troupe::Task<> import_history(Settings) { throw troupe::Error(no_cluster); }

}  // namespace chat
