#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "troupe/cluster/node.hpp"

namespace troupe::cluster {

namespace detail {
struct Grant;
}

/// The sole right, in the whole cluster, to a name. The node renews all its leases with one write,
/// so they cost nothing to keep. Destroying one gives the name up. Any shard may use it.
class Lease {
 public:
  Lease() = default;
  explicit Lease(std::shared_ptr<const detail::Grant> grant) : grant_(std::move(grant)) {}
  Lease(Lease&&) = default;
  Lease& operator=(Lease&&) = default;

  /// Until then nobody else can have the name. Each renewal moves it on.
  [[nodiscard]] Instant held_until() const;
  [[nodiscard]] bool is_held() const { return now() < held_until(); }
  /// Larger for each later holder, so that a store can turn away a former one.
  [[nodiscard]] std::uint64_t fencing_token() const;

  /// Ends when it could not be renewed. The lease must outlive the wait.
  Task<> lost() const;
  /// Gives the name up now. Once the result is ready, any node can claim it.
  Future<> release();

 private:
  std::shared_ptr<const detail::Grant> grant_;
};

// These need JetStream, and throw `Unavailable` if it does not answer.

/// Throws `NameTaken` if someone holds `name`, on this node or another.
Task<Lease> claim(Node node, std::string name);

/// The id of the node that holds `name`, if any does.
Task<std::optional<std::string>> holder_of(Node node, std::string name);

/// The ids of the nodes that keep leases, as each does from its first claim on.
Task<std::vector<std::string>> lease_holders(Node node);

}  // namespace troupe::cluster
