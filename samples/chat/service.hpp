#pragma once

#include <optional>

#include "actors/house.hpp"
#include "settings.hpp"
#include "troupe/net.hpp"
#include "troupe/net/tls.hpp"

namespace chat {

/// A running chat. It accepts clients until it is destroyed.
struct Service {
  SharedHouse house;
  troupe::net::Server tcp;
  troupe::net::Server http;
  std::optional<troupe::net::Tls> tls{};
};

/// Opens the history and both ports, or throws an error that names what is in the way.
troupe::Task<Service> start(Settings settings);

/// Takes the certificate and the password from `settings`, for clients that are yet to come. If it
/// throws, neither has changed.
troupe::Task<> reload(const Service& service, Settings settings);

}  // namespace chat
