#include "troupe/core/condition.hpp"

#include <atomic>
#include <cstdint>

#include "troupe/core/record.hpp"
#include "troupe/core/waiter.hpp"

namespace troupe {

struct Condition::State {
  detail::WaitQueue waiters;
  std::atomic<std::uint32_t> port = 0;  // no shard has this one
  std::atomic<bool> is_destroyed = false;
};

Condition::Condition() : state_(std::make_shared<State>()) {}

Condition::~Condition() {
  state_->is_destroyed = true;
  if (state_.use_count() == 1 || state_->port == 0) return;
  detail::post_call(detail::port_id(state_->port),
                    [state = state_] { state->waiters.notify_all(); });
}

void Condition::notify() const {
  require_usable(*state_);
  state_->waiters.notify_all();
}

void Condition::require_usable(State& state) {
  if (state.is_destroyed) throw Abandoned("this Condition was destroyed before it was met");
  const std::uint32_t port = detail::shard_context("a function of Condition").port;
  std::uint32_t home = state.port.load(std::memory_order_relaxed);
  if (home == port || (home == 0 && state.port.compare_exchange_strong(home, port))) return;
  throw Misuse("a Condition works only on the shard that first used it; a OneShot works on any");
}

Task<> Condition::next_change(State& state) {
  co_await state.waiters.wait("a Condition to be met");
  require_usable(state);
}

}  // namespace troupe
