#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "troupe/core/id.hpp"
#include "uplink.hpp"

namespace troupe::cluster::detail {

/// What a node's shards share.
struct NodeState : std::enable_shared_from_this<NodeState> {
  explicit NodeState(Options with_options);

  /// This shard's, made on first use. Throws `Misuse` on any thread but the node's shards.
  Desk& desk();
  /// For destructors, which may run anywhere: null unless this is a shard that has one.
  [[nodiscard]] Desk* existing_desk() const;
  /// `troupe.CLUSTER.SPACE.NAME`
  [[nodiscard]] std::string subject(std::string_view space, std::string_view name) const;
  /// A token that no node has made before.
  std::string unique_token();
  /// How long JetStream is tried.
  [[nodiscard]] Duration patience() const {
    return saturating_add(options.server_timeout.length(), options.server_timeout.length());
  }

  const Options options;
  const std::string id;
  const std::uint32_t home_port = core::here->port;
  const std::uint32_t first_port = core::here->first_port;
  const std::shared_ptr<Tally> tally = std::make_shared<Tally>();
  const std::shared_ptr<Uplink> uplink;
  Id keeper;                 ///< of the leases; set before anyone else sees the node
  std::vector<Desk*> desks;  ///< each shard touches only its own
  std::atomic<bool> has_ended = false;
  std::atomic<std::uint64_t> tokens = 0;
};

}  // namespace troupe::cluster::detail
