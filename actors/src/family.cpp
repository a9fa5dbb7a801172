#include "family.hpp"

#include "company.hpp"

namespace troupe {
namespace detail {

// The half that lives with a child. Only the owner's shard follows its pointer to the family.
class Family::Member final : public Supervised {
 public:
  Member(std::unique_ptr<Recipe> recipe, Family& family, Rank rank)
      : Supervised(std::move(recipe)),
        family_(family.weak_from_this()),
        home_(family.owner_),
        rank_(rank) {}

  /// Does nothing if the child has ended.
  static void apply(Id child, void (Member::*action)(Cell&)) {
    Cell* cell = find_actor(child);
    if (cell == nullptr || cell->extras == nullptr || !cell->extras->supervision) return;
    (static_cast<Member&>(*cell->extras->supervision).*action)(*cell);
  }

  // A child that is on its way out, or has failed too, is left to that.
  void take_down(Cell& cell) {
    if (cell.state != CellState::alive || cell.is_doomed || cell.wants_to_stop ||
        cell.was_told_stopping) {
      return;
    }
    error_ = nullptr;
    unbuild(cell);
    cell.has_started = false;
  }

  void bring_up(Cell& cell) {
    if (cell.state == CellState::unbuilt) rebuild(cell);
  }

  // It gets one more life if messages wait for it.
  void dismiss(Cell& cell) {
    is_dismissed_ = true;
    cell.extras->mailbox.empty() ? give_up(cell) : bring_up(cell);
  }

  void give_up(Cell& cell) {
    is_dismissed_ = true;
    if (cell.state == CellState::unbuilt) finish(cell, std::exchange(error_, nullptr));
  }

 private:
  bool arrange_restart(Cell& cell, const std::exception_ptr& error) noexcept override {
    if (is_dismissed_) return false;
    error_ = error;
    post_call(home_, [weak = family_, rank = rank_, child = cell.id(), actor = cell.type->name,
                      kept = error] {
      const auto family = weak.lock();
      if (family && family->children_.contains(rank)) {
        family->on_failure(rank, actor, kept);
      } else {
        // Its dismissal may have come before it was first built.
        post_call(child, [child] { apply(child, &Member::dismiss); });
      }
    });
    return true;
  }

  std::weak_ptr<Family> family_;
  Id home_;
  Rank rank_;
  std::exception_ptr error_;
  bool is_dismissed_ = false;
};

Id Family::add(unsigned shard, std::unique_ptr<Recipe> recipe) {
  if (running_actor("Supervisor::spawn()").id() != owner_) {
    throw Misuse("a Supervisor is for the actor that made it; send that actor a message instead");
  }
  const Rank rank = next_rank_++;
  auto member = std::make_unique<Member>(std::move(recipe), *this, rank);
  const Id id = lease_id(shard);
  Supervised::launch(id, std::move(member));
  children_.try_emplace(rank, id, *this, rank);
  return id;
}

void Family::Child::on_target_ended(std::exception_ptr /*error*/) noexcept {
  family.to_take_down_.erase(rank);
  family.to_rebuild_.erase(rank);
  family.children_.erase(Rank{rank});
}

void Family::on_failure(Rank rank, std::string_view actor, std::exception_ptr error) {
  // One that was to restart anyway costs nothing.
  if (to_take_down_.contains(rank) || to_rebuild_.contains(rank)) return;
  const std::optional<Duration> pause = budget_.spend(actor);
  if (!pause) {
    escalate(std::move(error));
    return;
  }
  to_rebuild_.insert(rank);
  if (strategy_ != Strategy::one_for_one) {
    const Rank first = strategy_ == Strategy::one_for_all ? 0 : rank;
    for (auto child = children_.lower_bound(first); child != children_.end(); ++child) {
      if (!to_rebuild_.contains(child->first)) to_take_down_.insert(child->first);
    }
  }
  begin_backoff(*pause);
  proceed();
}

void Family::proceed() {
  if (has_order_out_) return;
  if (!to_take_down_.empty()) {
    const Rank newest = *to_take_down_.rbegin();
    to_rebuild_.insert(to_take_down_.extract(newest));
    order(newest, &Member::take_down);
  } else if (!to_rebuild_.empty() && !is_backing_off()) {
    order(to_rebuild_.extract(to_rebuild_.begin()).value(), &Member::bring_up);
  }
}

void Family::order(Rank rank, void (Member::*action)(Cell&)) {
  has_order_out_ = true;
  const Id child = children_.at(rank).target();
  post_call(child, [child, action, home = owner_, weak = weak_from_this()] {
    Member::apply(child, action);
    post_call(home, [weak] {
      if (const auto family = weak.lock()) {
        family->has_order_out_ = false;
        family->proceed();
      }
    });
  });
}

void Family::escalate(std::exception_ptr error) {
  dismiss_all(Parting::giving_up);
  Cell* owner = find_actor(owner_);
  if (owner == nullptr || owner->life != owner_life_) return;
  static constexpr Activity supervising{"", "supervising its children"};
  doom(*owner, std::move(error), &supervising);
  settle(*owner);
}

void Family::dismiss_all(Parting parting) {
  const auto action = parting == Parting::orderly ? &Member::dismiss : &Member::give_up;
  for (; !children_.empty(); children_.erase(std::prev(children_.end()))) {
    const Id child = children_.rbegin()->second.target();
    post_call(child, [child, action] { Member::apply(child, action); });
    end_child(child);
  }
  to_take_down_.clear();
  to_rebuild_.clear();
}

}  // namespace detail

Supervisor::Supervisor(Strategy strategy, const RestartPolicy& policy)
    : family_(std::make_shared<detail::Family>(detail::running_actor("making a Supervisor"),
                                               strategy, policy)) {}

Supervisor::~Supervisor() { family_->dismiss_all(detail::Family::Parting::orderly); }

std::size_t Supervisor::size() const { return family_->size(); }

Id Supervisor::add(unsigned shard, std::unique_ptr<detail::Recipe> recipe) {
  return family_->add(shard, std::move(recipe));
}

}  // namespace troupe
