#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "troupe/actors/spawn.hpp"

namespace troupe {

struct RestartPolicy {
  /// A failure that would need more restarts than this, in any span of `within`, is final.
  unsigned max_restarts = 3;
  Delay within = std::chrono::seconds{5};
  /// The pause before a restart. It doubles with each other restart in that span.
  Delay backoff = std::chrono::milliseconds{10};
  Delay max_backoff = std::chrono::seconds{1};
};

/// Who else restarts when one child of a `Supervisor` fails.
enum class Strategy : std::uint8_t {
  one_for_one,   ///< nobody
  one_for_all,   ///< all the others
  rest_for_one,  ///< those that were spawned after it
};

namespace detail {

/// Builds one actor, any number of times.
class Recipe : public Pooled {
 public:
  virtual ~Recipe() = default;
  /// The actor may end meanwhile, and take the recipe with it.
  virtual void build(Cell& cell) const noexcept = 0;
};

template <class Build>
class RecipeOf final : public Recipe {
 public:
  explicit RecipeOf(Build build) : build_(std::move(build)) {}
  void build(Cell& cell) const noexcept override { build_(cell); }

 private:
  Build build_;
};

template <class A, class... Args>
std::unique_ptr<Recipe> make_recipe(Args&&... args) {
  static_assert((std::is_copy_constructible_v<SpawnArg<Args>> && ...),
                "a restart needs copies of the constructor's arguments, so they must be copyable");
  auto build = [... kept = SpawnArg<Args>(std::forward<Args>(args))](Cell& cell) {
    here->activity.store(&construction_of<A>, std::memory_order_relaxed);
    detail::build<A>(cell, kept...);
  };
  return std::make_unique<RecipeOf<decltype(build)>>(std::move(build));
}

Id start_supervised(unsigned shard, const RestartPolicy& policy, std::unique_ptr<Recipe> recipe);
/// Makes `child` end with the running actor, if there is one.
void adopt(Id child);

class Family;

}  // namespace detail

/// As `spawn_on`, but the actor is stopped when the calling actor ends or restarts, and killed if
/// that is killed. The app is no parent: what it spawns lives until shutdown.
template <class A, class... Args>
Ref<A> spawn_child_on(unsigned shard, Args&&... args) {
  const Ref<A> child = spawn_on<A>(shard, std::forward<Args>(args)...);
  detail::adopt(child.id());
  return child;
}

template <class A, class... Args>
Ref<A> spawn_child(Args&&... args) {
  return spawn_child_on<A>(this_shard(), std::forward<Args>(args)...);
}

/// Spawns a child that is rebuilt, behind the same ref and from copies of `args`, when it fails.
/// Waiting messages are kept; the one that failed is not retried. A stop or a kill is final.
template <class A, class... Args>
Ref<A> supervise_on(unsigned shard, const RestartPolicy& policy, Args&&... args) {
  return Ref<A>{
      detail::start_supervised(shard, policy, detail::make_recipe<A>(std::forward<Args>(args)...))};
}

template <class A, class... Args>
Ref<A> supervise(const RestartPolicy& policy = {}, Args&&... args) {
  return supervise_on<A>(this_shard(), policy, std::forward<Args>(args)...);
}

/// Restarts children, on any shard, by one strategy and from one budget. It belongs to the actor or
/// app that makes it, and goes on working while that is suspended. When the budget runs out, the
/// children end and the owner fails with the last error. Destroying it stops the children.
class Supervisor {
 public:
  explicit Supervisor(Strategy strategy = Strategy::one_for_one, const RestartPolicy& policy = {});
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  template <class A, class... Args>
  Ref<A> spawn_on(unsigned shard, Args&&... args) {
    return Ref<A>{add(shard, detail::make_recipe<A>(std::forward<Args>(args)...))};
  }

  template <class A, class... Args>
  Ref<A> spawn(Args&&... args) {
    return spawn_on<A>(this_shard(), std::forward<Args>(args)...);
  }

  /// Children that have not ended. One that stops or is killed just leaves.
  [[nodiscard]] std::size_t size() const;

 private:
  Id add(unsigned shard, std::unique_ptr<detail::Recipe> recipe);

  std::shared_ptr<detail::Family> family_;
};

}  // namespace troupe
