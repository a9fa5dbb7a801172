#pragma once

#include "actors/house.hpp"
#include "settings.hpp"
#include "troupe/net.hpp"

namespace chat {

/// A running chat. It accepts clients until it is destroyed.
struct Service {
  SharedHouse house;
  troupe::net::Server tcp;
  troupe::net::Server http;
};

/// Opens the history and both ports, or throws an error that names what is in the way.
troupe::Task<Service> start(Settings settings);

/// Starts the service, prints its addresses, and returns on SIGINT or SIGTERM. It throws if the
/// service cannot go on.
troupe::Task<> serve(Settings settings);

}  // namespace chat
