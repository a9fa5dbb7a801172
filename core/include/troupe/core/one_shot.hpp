#pragma once

#include <atomic>
#include <concepts>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include "troupe/core/errors.hpp"
#include "troupe/core/future.hpp"
#include "troupe/core/owning.hpp"

namespace troupe {
namespace detail {

inline constexpr Activity one_shot_value{"", "a OneShot to be set, or a callback to be called"};

}  // namespace detail

template <class T = void>
class OneShot;

template <class T = void, std::invocable<OneShot<T>> Begin>
Future<T> from_callback(Begin&& begin);

/// A value that is set once, on any thread, and awaited once, on the shard that made this. It is a
/// handle: copies share the value, and only the first outcome counts. Setting it is safe at any
/// time, even after the wait was cancelled or the runtime has gone. If the last copy goes first,
/// the wait throws `Abandoned`.
template <class T>
class OneShot {
  static_assert(!detail::View<T>,
                "a OneShot must own its value: use a std::string or a vector, not a view");

 public:
  OneShot() = default;
  // With no move operations, no handle is ever empty.
  OneShot(const OneShot&) = default;
  OneShot& operator=(const OneShot&) = default;

  /// For the shard that made this, once. The wait has no limit of its own.
  Future<T> future() const {
    if (state_->home != detail::here->port || std::exchange(state_->is_future_taken, true)) {
      throw Misuse("a OneShot gives its future once, on the shard that made it");
    }
    return std::move(state_->future);
  }

  /// Makes the `T` from `args`, on the caller's thread. Returns false if an outcome came first.
  template <class... Args>
    requires std::constructible_from<detail::ValueOf<T>, Args...>
  bool set(Args&&... args) const noexcept {
    if (state_->is_decided.exchange(true)) return false;
    try {
      state_->promise.set_value(detail::ValueOf<T>(std::forward<Args>(args)...));
    } catch (...) {
      state_->promise.set_error(std::current_exception());
    }
    return true;
  }

  /// As `set`, so that it can be given to whatever takes a callback.
  template <class... Args>
    requires std::constructible_from<detail::ValueOf<T>, Args...>
  void operator()(Args&&... args) const noexcept {
    set(std::forward<Args>(args)...);
  }

  /// Has the wait throw `error`. Returns false if an outcome came first.
  bool fail(std::exception_ptr error) const noexcept {
    if (state_->is_decided.exchange(true)) return false;
    state_->promise.set_error(
        error ? std::move(error)
              : std::make_exception_ptr(Misuse("OneShot::fail was given no error")));
    return true;
  }
  bool fail(const std::derived_from<std::exception> auto& error) const noexcept {
    return fail(detail::keep_error(error));
  }

 private:
  template <class U, std::invocable<OneShot<U>> Begin>
  friend Future<U> from_callback(Begin&& begin);

  struct State {
    ~State() {
      if (!promise) return;
      promise.set_error(std::make_exception_ptr(
          Abandoned("a OneShot or callback was destroyed without being given a value")));
    }

    const std::uint32_t home = detail::shard_context("the constructor of OneShot").port;
    detail::Promise<T> promise;
    Future<T> future = promise.make_future(detail::one_shot_value, forever);
    bool is_future_taken = false;
    std::atomic<bool> is_decided = false;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// Waits for another library. It calls `begin` now, with a `OneShot<T>` to hand over as the
/// callback, and the awaiting coroutine resumes on its own shard whichever thread calls that.
/// Shutdown waits for a handler that is suspended here.
template <class T, std::invocable<OneShot<T>> Begin>
Future<T> from_callback(Begin&& begin) {
  const OneShot<T> callback;
  callback.state_->promise.state()->holds_shutdown = true;
  Future<T> future = callback.future();
  static_cast<void>(std::forward<Begin>(begin)(OneShot<T>{callback}));
  return future;
}

}  // namespace troupe
