#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>

#include "restart.hpp"
#include "vigil.hpp"

namespace troupe::detail {

/// The children of one `Supervisor`, as the owner's shard sees them.
///
/// A child that fails stays unbuilt, and reports here. Those that must go with it are taken down,
/// newest first. After the back-off all are rebuilt, oldest first. One order is out at a time, so
/// that these sequences hold across shards.
class Family final : public std::enable_shared_from_this<Family>, Backoff {
 public:
  Family(const Cell& owner, Strategy strategy, const RestartPolicy& policy)
      : owner_(owner.id()), owner_life_(owner.life), strategy_(strategy), budget_(policy) {}
  ~Family() = default;

  Id add(unsigned shard, std::unique_ptr<Recipe> recipe);
  [[nodiscard]] std::size_t size() const { return children_.size(); }

  enum class Parting : std::uint8_t { orderly, giving_up };
  void dismiss_all(Parting parting);

 private:
  using Rank = std::uint64_t;  // in order of spawning
  class Member;

  struct Child final : Vigil {
    Child(Id id, Family& of, Rank at) : Vigil(id, true), family(of), rank(at) {}
    void on_target_ended(std::exception_ptr error) noexcept override;
    Family& family;
    Rank rank;
  };

  void on_failure(Rank rank, std::string_view actor, std::exception_ptr error);
  void on_backoff_over() noexcept override { proceed(); }
  void proceed();
  void order(Rank rank, void (Member::*action)(Cell&));
  void escalate(std::exception_ptr error);

  const Id owner_;
  const std::uint32_t owner_life_;
  const Strategy strategy_;
  RestartBudget budget_;
  Rank next_rank_ = 0;
  std::map<Rank, Child> children_;
  std::set<Rank> to_take_down_;
  std::set<Rank> to_rebuild_;
  bool has_order_out_ = false;
};

}  // namespace troupe::detail
