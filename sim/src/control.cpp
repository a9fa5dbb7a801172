#include "troupe/sim/control.hpp"

#include <utility>

#include "simulation.hpp"

namespace troupe::sim {

using detail::Simulation;

Future<> quiet() { return Simulation::current("sim::quiet()").quiet(); }

void set_faults(const Faults& faults) {
  Simulation::current("sim::set_faults()").network.set_faults(faults);
}

void partition(const net::Address& server, Delay length) {
  detail::Network& network = Simulation::current("sim::partition()").network;
  const std::optional<Endpoint> endpoint = server.endpoint();
  if (!endpoint) throw Misuse("sim::partition() takes an IP address, not a name");
  network.partition(*endpoint, length.length());
}

void reset_connections() {
  Simulation::current("sim::reset_connections()").network.reset_connections();
}

void raise(int signal) { Simulation::current("sim::raise()").network.raise(signal); }

void note(std::string text) {
  Simulation::current("sim::note()").timeline.note("{}", std::move(text));
}

}  // namespace troupe::sim
