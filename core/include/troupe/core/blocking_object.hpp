#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "troupe/core/blocking.hpp"

namespace troupe {
namespace detail {

/// Jobs that run on the pool one at a time, in order. Any shard may add to it.
class JobSequence {
 public:
  /// Runs, and is then destroyed, on the pool.
  class Item : public Link<Item> {
   public:
    virtual ~Item() = default;
    virtual void run() noexcept = 0;
  };

  /// `last` runs after all other items, once this has been destroyed.
  explicit JobSequence(std::unique_ptr<Item> last);
  JobSequence(JobSequence&&) noexcept = default;
  JobSequence& operator=(JobSequence other) noexcept {
    queue_.swap(other.queue_);
    return *this;
  }
  ~JobSequence();

  /// Throws if this is not a shard, or too many items wait.
  void add(std::unique_ptr<Item> item) const;

 private:
  class Queue;
  std::shared_ptr<Queue> queue_;
};

template <class Call, class T = std::invoke_result_t<Call&>>
struct AnsweredItem final : JobSequence::Item {
  explicit AnsweredItem(Call&& work) : call(std::move(work)) {}

  void run() noexcept override {
    Result<T> result;
    result.capture(call);
    try {
      if (!result.error) promise.set_value(std::move(*result.value));
    } catch (...) {
      result.error = std::current_exception();
    }
    if (result.error) promise.set_error(std::move(result.error));
  }

  Call call;
  Promise<T> promise;
};

}  // namespace detail

/// Owns a `T` that lives on the pool: it is constructed, called and destroyed there, one job at a
/// time and in order, so it needs no lock. A call that has been made always runs, even if its
/// future is dropped or this is destroyed, and shutdown waits for it.
template <class T>
class Blocking {
 public:
  /// Constructs `T(args...)`. If that throws, each call fails with its exception.
  template <class... Args>
    requires(!(std::is_same_v<std::decay_t<Args>, Blocking> || ...))
  explicit Blocking(Args&&... args) : Blocking(std::make_unique<Home>()) {
    constexpr auto construct = [](Key key, auto&&... kept) {
      try {
        key.home->object.emplace(std::forward<decltype(kept)>(kept)...);
      } catch (...) {
        key.home->error = std::current_exception();
      }
    };
    static_cast<void>(add(detail::bind_job(construct, key_, std::forward<Args>(args)...)));
  }

  /// Gives a future of `(object.*function)(args...)` or of `function(object, args...)`. Arguments
  /// and the result are passed by value, under the rules of `blocking`.
  template <class Function, class... Args>
  auto call(Function function, Args&&... args) const {
    static_assert(
        std::is_empty_v<Function> || std::is_scalar_v<Function>,
        "a pool job may outlive its caller, so it cannot capture: pass values as arguments");
    constexpr auto invoke = [](Key key, Function callee, auto&&... kept) {
      if (key.home->error) std::rethrow_exception(key.home->error);
      if constexpr (std::is_member_function_pointer_v<Function>) {
        return ((*key.home->object).*callee)(std::forward<decltype(kept)>(kept)...);
      } else {
        return callee(*key.home->object, std::forward<decltype(kept)>(kept)...);
      }
    };
    return add(detail::bind_job(invoke, key_, function, std::forward<Args>(args)...));
  }

  /// Ready once the constructor and the calls so far have run. It rethrows a failed construction.
  Future<> ready() const {
    return call([](T&) {});
  }

 private:
  // As the last item of the sequence, it outlives every job that has its key.
  struct Home final : detail::JobSequence::Item {
    void run() noexcept override { object.reset(); }
    std::optional<T> object;
    std::exception_ptr error;
  };
  struct Key {
    Home* home;
  };

  explicit Blocking(std::unique_ptr<Home> home) : key_{home.get()}, jobs_(std::move(home)) {}

  template <class Call>
  auto add(Call call) const {
    detail::shard_context("a call of a Blocking object");
    auto item = std::make_unique<detail::AnsweredItem<Call>>(std::move(call));
    auto future = item->promise.make_future(detail::pool_job, forever);
    jobs_.add(std::move(item));
    return future;
  }

  Key key_;
  detail::JobSequence jobs_;
};

}  // namespace troupe
