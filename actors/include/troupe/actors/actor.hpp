#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "troupe/actors/background.hpp"
#include "troupe/actors/lifecycle.hpp"
#include "troupe/actors/recipient.hpp"
#include "troupe/actors/ref.hpp"
#include "troupe/actors/reply.hpp"
#include "troupe/actors/stage/offload.hpp"
#include "troupe/actors/stage/stash.hpp"
#include "troupe/actors/stage/tick.hpp"
#include "troupe/actors/stage/watch.hpp"

namespace troupe {
namespace detail {

[[noreturn]] void throw_not_spawned(std::string_view type);
[[noreturn]] void throw_not_running(std::string_view type, const char* call);

}  // namespace detail

/// The base of an actor `A`, whose public `on` overloads say which messages it takes. It is made by
/// `spawn`, stays on one shard, handles one message at a time, and lives until it is stopped or
/// fails. Then its coroutines unwind, its timers go, and it is destroyed.
template <class A>
class Actor {
 public:
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;

  [[nodiscard]] Ref<A> self() const { return Ref<A>{cell_->id()}; }

 protected:
  Actor() {
    if (detail::here->resident != nullptr) {
      cell_ = std::exchange(detail::this_stage().under_construction, nullptr);
    }
    if (cell_ == nullptr) detail::throw_not_spawned(detail::type_name<A>);
  }
  ~Actor() = default;

  /// Stops when this handler ends. Messages that are still waiting become dead letters.
  void stop() { detail::request_stop(cell("stop()")); }

  /// `message` arrives once, no sooner than `delay` from now.
  template <class M>
  Timer after(Delay delay, M&& message) {
    return timer_for<!std::is_same_v<M, std::decay_t<M>>>(std::forward<M>(message))
        .start_after(delay.length());
  }

  template <class M>
  Timer at(Instant instant, M&& message) {
    return timer_for<!std::is_same_v<M, std::decay_t<M>>>(std::forward<M>(message))
        .start_at(instant);
  }

  /// A copy of `message` arrives each `interval`. At most one waits while the actor is busy.
  template <std::copy_constructible M>
  Timer every(Delay interval, M message, Periodic options = {}) {
    return timer_for<true>(std::move(message)).start_every(interval.length(), options);
  }

  /// `Stopped` arrives once when `other` has ended, or soon if it has already. Watching twice is
  /// the same as once.
  void watch(const Address auto& other) {
    detail::begin_watch(cell("watch()"), other.id(), &detail::handle_stopped<A>);
  }

  /// No `Stopped` arrives for `other` after this, not even one that is already waiting.
  void unwatch(const Address auto& other) { detail::end_watch(cell("unwatch()"), other.id()); }

  /// Puts a message aside until `unstash`, or until a restart. It counts as waiting, for overload.
  template <class M>
  void stash(M message) {
    detail::stash_step<detail::Tell<A, M>>(cell("stash()"), std::move(message));
  }

  /// Puts an ask aside. Its asker goes on waiting, and its handler gets the reply again.
  template <class M, class R>
  void stash(M message, Reply<R> reply) {
    detail::stash_step<detail::Ask<A, M>>(cell("stash()"), std::move(message),
                                          detail::PendingReply::take_back(reply));
  }

  /// The stashed messages come next, oldest first, ahead of all others.
  void unstash() { detail::unstash(cell("unstash()")); }

  /// See `troupe::start`.
  template <class Work>
  TaskHandle start(Work work) {
    static_cast<void>(cell("start()"));
    return troupe::start(std::move(work));
  }

  /// Runs `function(args...)` on the pool. Its result, unless `void`, arrives as a message, and its
  /// exception as `JobFailed`. The job runs even if the actor ends first.
  template <class Function, class... Args>
  void offload(Function function, Args&&... args) {
    detail::require_room_in_pool();
    auto call = detail::bind_job(function, std::forward<Args>(args)...);
    detail::submit(
        *new detail::OffloadedJob<A, decltype(call)>(cell("offload()"), std::move(call)));
  }

 private:
  // Refuses callers that have reached the object by pointer, from another actor or thread.
  detail::Cell& cell(const char* call) const {
    if (detail::here->resident == nullptr || detail::this_stage().running != cell_) [[unlikely]] {
      detail::throw_not_running(detail::type_name<A>, call);
    }
    return *cell_;
  }

  template <bool is_copyable, class M>
  detail::TimerState& timer_for(M&& message) {
    detail::check_handover<M>();
    return *new detail::MessageTimer<A, std::decay_t<M>, is_copyable>(cell("setting a timer"),
                                                                      std::forward<M>(message));
  }

  detail::Cell* cell_ = nullptr;
};

}  // namespace troupe
