#pragma once

#include <atomic>
#include <coroutine>
#include <cstdint>
#include <exception>
#include <string>
#include <utility>

#include "troupe/core/pooled.hpp"
#include "troupe/core/record.hpp"
#include "troupe/core/result.hpp"
#include "troupe/core/wait_limit.hpp"
#include "troupe/core/waiter.hpp"

namespace troupe {
namespace detail {

/// Shared by a future and whatever will complete it. Only the home shard, where it was made, uses
/// it; other threads only let go of it.
class FutureState : public Pooled {
 public:
  explicit FutureState(const Activity& about, std::uint8_t owners = 2)
      : activity(&about), owners_(owners) {}
  virtual ~FutureState() = default;

  /// Resumes the waiter, so it is only for code that the loop calls directly.
  void make_ready() noexcept {
    is_ready = true;
    if (waiter != nullptr) waiter->resume();
  }

  /// Whether the other owner has let go.
  [[nodiscard]] bool is_abandoned() const { return owners_.load(std::memory_order_acquire) == 1; }

  void release() noexcept {
    if (is_abandoned() || owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  const Activity* activity;  ///< who owes the answer, and to what
  Waiter* waiter = nullptr;
  std::uint32_t home = here->port;
  bool is_ready = false;
  bool holds_shutdown = false;  ///< for work that the runtime does not know to wait for

 private:
  std::atomic<std::uint8_t> owners_;
};

template <class T>
struct FutureValue : FutureState {
  using FutureState::FutureState;
  Result<T> result;
};

/// One owner's share of a `FutureValue`.
template <class T>
class FutureShare {
 public:
  FutureShare() = default;
  explicit FutureShare(FutureValue<T>* state) : state_(state) {}
  FutureShare(FutureShare&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  FutureShare& operator=(FutureShare other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~FutureShare() {
    if (state_ != nullptr) state_->release();
  }

  [[nodiscard]] FutureValue<T>* get() const { return state_; }
  FutureValue<T>* operator->() const { return state_; }

 private:
  FutureValue<T>* state_ = nullptr;
};

class FutureWait : public Waiter, private Alarm {
 public:
  FutureWait(FutureState* state, Duration limit) : state_(state), limit_(limit) {
    if (state == nullptr || state->home != here->port || state->waiter != nullptr) [[unlikely]] {
      throw_unusable();
    }
  }

  [[nodiscard]] bool await_ready() const noexcept { return state_->is_ready; }
  void await_suspend(Suspending coroutine) {
    suspend(coroutine);
    state_->waiter = this;
    if (limit_ != forever) arm(*here->alarms, limit_);
  }

 protected:
  ~FutureWait() = default;
  [[noreturn]] void throw_timeout() const;

 private:
  [[noreturn]] void throw_unusable() const;
  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] bool holds_shutdown(Instant) const override { return state_->holds_shutdown; }
  void ring() override { resume(); }

  FutureState* state_;
  Duration limit_;
};

std::exception_ptr unanswered(const Activity& activity) noexcept;

}  // namespace detail

/// The result of work that is already under way, such as an ask or a pool job. Await it once, on
/// the shard that made it. Dropping it, or cancelling the wait, does not undo the work.
template <class T = void>
class [[nodiscard]] Future {
 public:
  Future() = default;
  Future(detail::FutureValue<T>* state, WaitLimit limit) : state_(state), limit_(limit) {}

  [[nodiscard]] bool is_ready() const { return state_.get() != nullptr && state_->is_ready; }

  /// Replaces the limit on the wait, after which awaiting throws `Timeout`.
  Future within(Delay limit) && {
    limit_ = limit;
    return std::move(*this);
  }
  /// What `timeout_after` does to it.
  Future at_most(Delay timeout) && {
    return std::move(*this).within(limit_.under(timeout).length());
  }

  auto operator co_await() { return Wait{*this}; }

 private:
  class Wait final : public detail::FutureWait {
   public:
    explicit Wait(Future& future)
        : FutureWait(future.state_.get(), future.limit_.length()),
          state_(std::move(future.state_)) {}
    ~Wait() { state_->waiter = nullptr; }

    T await_resume() {
      if (!state_->is_ready) [[unlikely]] {
        throw_timeout();
      }
      return state_->result.take();
    }

   private:
    detail::FutureShare<T> state_;
  };

  detail::FutureShare<T> state_;
  WaitLimit limit_ = forever;
};

namespace detail {

/// Completes one future, from any thread. The outcome travels as a record, behind whatever this
/// thread has already posted to that shard. Dropping a promise fails the future with `ActorGone`.
template <class T>
class Promise {
 public:
  Promise() = default;
  Promise(Promise&&) noexcept = default;
  Promise& operator=(Promise other) noexcept {
    std::swap(state_, other.state_);
    std::swap(home_, other.home_);
    return *this;
  }
  ~Promise() {
    if (*this) [[unlikely]] {
      break_promise();
    }
  }

  /// Ties this empty promise to a new future on this shard.
  Future<T> make_future(const Activity& activity, WaitLimit limit) {
    auto* state = new FutureValue<T>(activity);
    state_ = FutureShare<T>{state};
    home_ = state->home;
    return Future<T>{state, limit};
  }

  /// Whether a future still depends on it. The calls below do nothing if not.
  explicit operator bool() const { return state_.get() != nullptr; }
  [[nodiscard]] FutureState* state() const { return state_.get(); }

  void set_value(ValueOf<T>&& value) {
    if (*this) post<Value>(call_type<Value>, port_id(home_), std::move(value), std::move(state_));
  }

  void set_error(std::exception_ptr error) noexcept {
    if (*this) post_call(port_id(home_), Failure{std::move(error), std::move(state_)});
  }

 private:
  struct Value {
    void operator()() {
      try {
        state->result.value.emplace(std::move(value));
      } catch (...) {
        state->result.error = std::current_exception();
      }
      state->make_ready();
    }
    ValueOf<T> value;  // first, so that the promise is still whole if moving it throws
    FutureShare<T> state;
  };

  struct Failure {
    void operator()() {
      state->result.error = std::move(error);
      state->make_ready();
    }
    std::exception_ptr error;
    FutureShare<T> state;
  };

  [[gnu::noinline, gnu::cold]] void break_promise() noexcept {
    set_error(unanswered(*state_->activity));
  }

  FutureShare<T> state_;
  std::uint32_t home_ = 0;
};

}  // namespace detail
}  // namespace troupe
