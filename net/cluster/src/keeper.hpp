#pragma once

#include <atomic>
#include <memory>
#include <set>
#include <string>

#include "registry.hpp"
#include "troupe/cluster/lease.hpp"
#include "troupe/troupe.hpp"

namespace troupe::cluster::detail {

class Keeper;

/// One unbroken run of renewals. All of a node's leases stand or fall with it.
struct Session {
  [[nodiscard]] bool is_valid() const { return now() < valid_until.load(); }

  std::string id;
  std::atomic<Instant> valid_until;
};

/// What a `Lease` holds. Destroying it gives the name up.
struct Grant {
  Grant(Ref<Keeper> its_keeper, std::shared_ptr<const Session> its_session, std::uint64_t at)
      : keeper(its_keeper), session(std::move(its_session)), revision(at) {}
  Grant(const Grant&) = delete;
  ~Grant();

  Ref<Keeper> keeper;
  std::shared_ptr<const Session> session;
  std::uint64_t revision;
};

/// Keeps a node's session, from the first claim on, and sees each claim and release through to its
/// end even if whoever asked has stopped waiting. So no name is left stored that nobody holds.
class Keeper : public Actor<Keeper> {
 public:
  struct Claim {
    std::string name;
  };
  struct Release {
    std::uint64_t revision;
  };

  explicit Keeper(const Node& node)
      : node_(node), upkeep_(node, Urgency::background), registry_(node, Urgency::foreground) {}

  void on(Claim claim, Reply<Lease> reply);
  void on(Release release, Reply<> reply);

 private:
  Task<> keep_sessions();
  Task<> keep(std::shared_ptr<Session> session, Duration lease_time);
  Task<> sweep();
  Task<> answer_claim(std::string name, Reply<Lease> reply);
  Task<std::optional<std::uint64_t>> try_to_take(std::string name, Holding mine);
  Task<> release(std::uint64_t revision, Reply<> reply);

  Node node_;
  Registry upkeep_;  // for the calls that never end, so shutdown must not wait for them
  Registry registry_;
  TaskHandle keeping_;
  std::shared_ptr<Session> session_;
  std::string last_failure_;
  std::uint64_t failures_ = 0;
  core::WaitQueue changed_;
  std::set<std::uint64_t> releasing_;
};

}  // namespace troupe::cluster::detail
