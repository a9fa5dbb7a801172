#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include "inlet.hpp"
#include "troupe/actors/stage/extras.hpp"
#include "troupe/cluster/lease.hpp"
#include "troupe/cluster/route.hpp"
#include "troupe/cluster/wire/frame.hpp"

namespace troupe::cluster::detail {

/// Turns what arrives for one route into messages for actors of this shard: one actor, or all the
/// subscribers of a topic. It leaves its desk with its last actor.
class Listener final : public std::enable_shared_from_this<Listener>,
                       private core::Deferred,
                       private core::Alarm {
 public:
  /// These are for the actor's shard.
  static void attach(const Route& route, Id actor, std::span<const Handler> handlers,
                     std::optional<Lease> lease);
  static void detach(const Route& route, Id actor);

  Listener(Desk& desk, Route route, std::optional<Lease> lease);
  ~Listener();

  void stop_listening();

 private:
  struct Member;
  struct Door;
  struct Beacon;

  void accept(Incoming message);
  void work_off_backlog();
  [[nodiscard]] bool must_hold_back() const;
  void deliver(const Incoming& message);
  void deliver(const wire::Frame& frame, const Member& member, const Asker* asker) const;
  void remove(Id actor);
  bool enforce_lease();
  void run_deferred() noexcept override { work_off_backlog(); }
  void ring() override;

  Desk& desk_;
  Route route_;
  std::optional<Lease> lease_;
  std::map<Id, std::unique_ptr<Member>> members_;
  std::unique_ptr<Door> door_;
  std::unique_ptr<Beacon> beacon_;
  std::deque<Incoming> backlog_;  // for an overloaded actor
  std::size_t backlog_bytes_ = 0;
};

}  // namespace troupe::cluster::detail
