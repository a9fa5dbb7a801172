#pragma once

// What a test can do to the simulation that it runs in. Outside one, each throws `Misuse`.

#include <string>

#include "troupe/core/future.hpp"
#include "troupe/net/address.hpp"
#include "troupe/sim/options.hpp"

namespace troupe::sim {

/// Ready once every shard is idle and no message, pool job or packet is on its way. It does not
/// wait for timers.
Future<> quiet();

/// Replaces the faults from now on. Outages that have begun still run their course.
void set_faults(const Faults& faults);

/// Cuts the server at this IP address and port off, for `length`. Its connections' bytes and new
/// connections wait until the partition heals; its datagrams are lost.
void partition(const net::Address& server, Delay length);

/// Resets every TCP connection.
void reset_connections();

/// Delivers a signal, such as SIGTERM, to whatever awaits it in the simulation.
void raise(int signal);

/// Adds a line to the run's trace, if it has one.
void note(std::string text);

}  // namespace troupe::sim
