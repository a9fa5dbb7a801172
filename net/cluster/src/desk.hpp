#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "inlet.hpp"
#include "node_state.hpp"
#include "outbox.hpp"
#include "questions.hpp"

namespace troupe::cluster::detail {

class Cursor;
class Listener;

/// One shard's side of a node. Only that shard touches it, and it lasts as long as the shard. The
/// desk of the shard that connected also ends the node.
class Desk {
  class Errand;

  // These come first, since the public members use them.
  struct Anchor {
    ~Anchor();
    std::shared_ptr<NodeState> node;
  } anchor_;
  std::shared_ptr<Inbox> inbox_;
  std::unordered_map<std::uint64_t, Inlet*> inlets_;
  core::List<Errand> errands_;

 public:
  explicit Desk(NodeState& its_node);
  Desk(const Desk&) = delete;
  ~Desk();

  void receive(std::uint64_t subscription, Incoming message);
  void on_disconnected();
  /// Runs `task` outside any actor. It must not throw.
  void run_errand(Task<> task);

  /// Shutdown has begun: no more messages for actors are taken in.
  void stop_listening();
  [[nodiscard]] bool awaits_reply() const;

  NodeState& node;
  wire::Parser parser;
  Outbox outbox;
  Questions questions;
  /// By subject and actor. A topic's subscribers share one, filed under no actor.
  std::map<std::pair<std::string, Id>, std::shared_ptr<Listener>> listeners;
  std::multimap<std::string, Cursor*> followers;  ///< by subject

 private:
  friend Inlet;
};

}  // namespace troupe::cluster::detail
