#pragma once

#include <string>
#include <vector>

#include "actors/house.hpp"
#include "troupe/net.hpp"

namespace chat {

/// Serves the page, `/ws`, `/healthz` and `/metrics`.
troupe::Task<troupe::net::Server> serve_site(troupe::net::ServeOptions options, SharedHouse house,
                                             std::vector<std::string> origins);

}  // namespace chat
