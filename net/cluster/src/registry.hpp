#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jetstream.hpp"

namespace troupe::cluster::detail {

/// What is stored under a name.
struct Holding {
  std::string node;
  std::string session;
  std::string claim;  ///< lets a claimant know its own write, should the answer be lost
};
TROUPE_MESSAGE(Holding, node, session, claim);

/// The cluster's two key-value buckets. `sessions` has a key for each node that keeps leases, which
/// the server expires unless it is rewritten. `names` has a `Holding` for each name, which counts
/// for as long as its session's key is there. A session that has expired never comes back.
class Registry {
 public:
  Registry(const Node& node, Urgency urgency);

  /// Creates the buckets if need be. Gives the lease time that they have.
  Task<Duration> open() const;

  /// Each writes only if the key is at `revision`, zero meaning absent, and gives the new one.
  Task<std::optional<std::uint64_t>> write_session(std::string session, std::uint64_t revision,
                                                   Instant deadline) const;
  Task<std::optional<std::uint64_t>> write_name(std::string name, Holding holding,
                                                std::uint64_t revision) const;

  Task<std::optional<std::uint64_t>> session_revision(std::string session) const;
  Task<std::optional<Entry<Holding>>> read_name(std::string name) const;
  Task<std::vector<std::string>> sessions() const;

  [[nodiscard]] Packet session_erasure(std::string_view session) const;
  /// Does nothing if the name has been written since.
  Task<> erase_name(std::uint64_t revision) const;
  /// Erases the names that dead sessions have left behind.
  Task<> sweep() const;

 private:
  Task<std::optional<std::uint64_t>> write(Packet packet, std::uint64_t revision,
                                           Instant deadline) const;
  [[nodiscard]] Holding holding_in(std::string_view value) const;

  RawStream sessions_;
  RawStream names_;
  Urgency urgency_;
};

}  // namespace troupe::cluster::detail
