// Children, and actors that restart on their own account.

#include "company.hpp"
#include "restart.hpp"
#include "vigil.hpp"

namespace troupe::detail {
namespace {

// It goes with whichever of the two ends first.
class Parenthood final : public Owned, public Vigil, public Pooled {
 public:
  explicit Parenthood(Id child) : Vigil(child, false) {}

 private:
  void on_owner_ended() noexcept override {
    end_child(target());
    delete this;
  }
  void on_target_ended(std::exception_ptr /*error*/) noexcept override { delete this; }
};

class SelfSupervised final : public Supervised, Backoff {
 public:
  SelfSupervised(std::unique_ptr<Recipe> recipe, const RestartPolicy& policy)
      : Supervised(std::move(recipe)), budget_(policy) {}

 private:
  bool arrange_restart(Cell& cell, const std::exception_ptr& /*error*/) noexcept override {
    cell_ = &cell;
    const std::optional<Duration> pause = budget_.spend(cell.type->name);
    if (pause) begin_backoff(*pause);
    return pause.has_value();
  }

  void on_backoff_over() noexcept override { rebuild(*cell_); }

  RestartBudget budget_;
  Cell* cell_ = nullptr;
};

}  // namespace

void adopt(Id child) {
  Cell* parent = this_stage().running;
  if (parent == nullptr || is_app(*parent)) return;
  extras_of(*parent).owned.push_back(*new Parenthood(child));
}

void end_child(Id child) {
  const Cell* parent = this_stage().running;
  const bool was_killed =
      parent != nullptr && parent->extras != nullptr && parent->extras->was_killed;
  was_killed ? kill_actor(child) : stop_actor(child);
}

Id start_supervised(unsigned shard, const RestartPolicy& policy, std::unique_ptr<Recipe> recipe) {
  auto supervised = std::make_unique<SelfSupervised>(std::move(recipe), policy);
  const Id id = lease_id(shard);
  Supervised::launch(id, std::move(supervised));
  adopt(id);
  return id;
}

}  // namespace troupe::detail
