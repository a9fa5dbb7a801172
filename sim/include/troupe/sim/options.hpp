#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "troupe/core/options.hpp"
#include "troupe/timers/clock.hpp"

namespace troupe::sim {

class Trace;

/// How the in-memory network misbehaves. Each `double` is a probability, from 0 to 1.
struct Faults {
  /// How long bytes take one way. A stream keeps its order; datagrams overtake each other.
  Delay min_delay = std::chrono::microseconds{10};
  Delay max_delay = std::chrono::microseconds{100};
  /// What a socket holds for a peer that does not read.
  std::size_t buffer_bytes = std::size_t{256} * 1024;

  double split = 0;        ///< a read ends at any byte
  double short_write = 0;  ///< a send takes only some of its bytes
  double reset = 0;        ///< a send resets its TCP connection, losing what is on its way
  double refusal = 0;      ///< a connection to a listening address is refused
  double stall = 0;        ///< from a send on, nothing reaches that peer for a while
  double partition = 0;    ///< a send cuts its server's address off for a while
  /// Stalls and partitions last for up to this long, and then heal.
  Delay longest_outage = std::chrono::seconds{2};

  double datagram_loss = 0;
  double datagram_duplication = 0;
  double lookup_failure = 0;
};

/// Everything that decides a run. The same options and the same program give the same run.
struct Options {
  std::uint64_t seed = 0;
  /// From 1 to `max_shards`, whatever the machine has.
  unsigned shards = 2;
  Faults faults{};
  /// Each name's IP addresses. No other name but `localhost` exists.
  std::map<std::string, std::vector<std::string>> hosts{};
  /// A pool job takes up to this much virtual time.
  Delay longest_job = std::chrono::milliseconds{1};

  /// The run fails with `NoProgress` if the app has not ended within either.
  Delay time_limit = forever;
  std::uint64_t turn_limit = 10'000'000;
  /// Turn it off where actors are meant to fail with nobody watching.
  bool rethrows_unwatched_failures = true;

  // As in `troupe::Options`.
  unsigned pool_threads = troupe::Options{}.pool_threads;
  Delay shutdown_timeout = troupe::Options{}.shutdown_timeout;
  std::uint32_t mailbox_limit = troupe::Options{}.mailbox_limit;

  /// If not null, it gets what happens. That changes nothing about the run.
  Trace* trace = nullptr;
};

}  // namespace troupe::sim
