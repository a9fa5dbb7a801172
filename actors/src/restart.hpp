#pragma once

// What `supervise` and `Supervisor` have in common.

#include <memory>
#include <optional>
#include <vector>

#include "troupe/actors/stage/extras.hpp"
#include "troupe/actors/supervise.hpp"

namespace troupe::detail {

class RestartBudget {
 public:
  explicit RestartBudget(const RestartPolicy& policy) : policy_(policy) {}

  /// Takes one restart, and gives the pause that is due before it. Empty, and logged, if none is
  /// left for `actor`.
  std::optional<Duration> spend(std::string_view actor);

 private:
  RestartPolicy policy_;
  std::vector<Instant> restarts_;
  std::size_t expired_ = 0;  // at the front
};

/// The pause before a restart. Shutdown cuts it short, so that waiting messages are still handled.
class Backoff : Alarm, public Deferred {
 public:
  /// Has `run_deferred` called after `pause`, unless that is pending already.
  void begin_backoff(Duration pause);
  [[nodiscard]] bool is_backing_off() const { return Deferred::is_linked(); }

 protected:
  ~Backoff() = default;

 private:
  void run_deferred() noexcept final;
  void ring() override { run_soon(*this); }
  virtual void on_backoff_over() noexcept = 0;
};

/// The part of supervision that lives with the actor.
class Supervised : public Supervision, public Pooled {
 public:
  explicit Supervised(std::unique_ptr<Recipe> recipe) : recipe_(std::move(recipe)) {}

  /// Has the shard of the freshly leased `id` build its first life.
  static void launch(Id id, std::unique_ptr<Supervised> supervised);
  /// It may destroy this.
  void rebuild(Cell& cell) const noexcept;

 private:
  bool will_restart(Cell& cell, const std::exception_ptr& error) noexcept final;
  virtual bool arrange_restart(Cell& cell, const std::exception_ptr& error) noexcept = 0;

  std::unique_ptr<Recipe> recipe_;
};

/// Stops a child whose parent's life is over, or kills it if the running actor was killed.
void end_child(Id child);

}  // namespace troupe::detail
