#include "restart.hpp"

#include <algorithm>

#include "company.hpp"
#include "troupe/core/log.hpp"

namespace troupe::detail {
namespace {

struct Backoffs : Service {
  void on_phase(Phase /*entered*/) override { run_soon(pending); }
  List<Deferred> pending;
};

}  // namespace

std::optional<Duration> RestartBudget::spend(std::string_view actor) {
  const Instant present = now();
  const Duration span = policy_.within.length();
  while (expired_ < restarts_.size() && present - restarts_[expired_] > span) ++expired_;
  const std::size_t recent = restarts_.size() - expired_;
  if (recent >= policy_.max_restarts) {
    log::error("{} is not restarted again: the budget of {} restarts in {:g} s is spent", actor,
               policy_.max_restarts, std::chrono::duration<double>{span}.count());
    return std::nullopt;
  }
  if (expired_ > recent) {
    restarts_.erase(restarts_.begin(), restarts_.begin() + std::exchange(expired_, 0));
  }
  restarts_.push_back(present);

  // A first pause that is longer than the default limit is meant.
  Duration pause = policy_.backoff.length();
  const Duration longest = std::max(pause, policy_.max_backoff.length());
  for (std::size_t left = recent; left > 0 && pause > Duration{} && pause < longest; --left) {
    pause = std::min(saturating_add(pause, pause), longest);
  }
  return pause;
}

void Backoff::begin_backoff(Duration pause) {
  if (is_backing_off()) return;
  if (pause == Duration{} || this_phase() != Phase::running) {
    run_soon(*this);
    return;
  }
  service<Backoffs>().pending.push_back(*this);
  arm(*here->alarms, pause);
}

void Backoff::run_deferred() noexcept {
  disarm();
  on_backoff_over();
}

void Supervised::launch(Id id, std::unique_ptr<Supervised> supervised) {
  post_build<Supervised>(id, [kept = std::move(supervised)](Cell& cell) mutable {
    const Supervised& installed = *kept;
    extras_of(cell).supervision = std::move(kept);
    installed.rebuild(cell);
  });
}

void Supervised::rebuild(Cell& cell) const noexcept {
  recipe_->build(cell);
  here->activity.store(nullptr, std::memory_order_relaxed);
}

bool Supervised::will_restart(Cell& cell, const std::exception_ptr& error) noexcept {
  // An actor that cannot start never comes to a request to stop, nor lets shutdown finish.
  if (!cell.has_started &&
      (this_phase() != Phase::running || cell.extras->mailbox.contains(&is_stop_request))) {
    return false;
  }
  if (!arrange_restart(cell, error)) return false;
  cell.has_started = false;
  return true;
}

}  // namespace troupe::detail
