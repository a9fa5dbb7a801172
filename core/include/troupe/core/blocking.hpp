#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include "troupe/core/future.hpp"
#include "troupe/core/owning.hpp"

namespace troupe {
namespace detail {

/// Lookups have threads of their own, so that a stalled name server holds up nothing else.
enum class Allowance : std::uint8_t { general, lookup };

/// Work for the pool. After `execute` it gets `finish` on its shard, or `drop` on any thread if the
/// runtime has gone. Either call ends the job's life.
class Job {
 public:
  virtual void execute() noexcept = 0;
  virtual void finish() noexcept = 0;
  virtual void drop() noexcept = 0;

  const std::uint32_t port = here->port;  ///< of its shard

 protected:
  ~Job() = default;
};

/// Throws if this is not a shard, or has too many jobs in flight. Call it before making a job.
void require_room_in_pool();
/// Hands `job` to the pool when this turn ends.
void submit(Job& job, Allowance allowance = Allowance::general) noexcept;

/// A call of `function` that owns its arguments.
template <class Function, class... Args>
auto bind_job(Function function, Args&&... args) {
  constexpr bool is_plain = std::is_empty_v<Function> || std::is_pointer_v<Function>;
  static_assert(
      is_plain,
      "a pool job may outlive its caller, so it cannot capture: pass values as arguments");
  static_assert(
      ((!Borrowing<std::decay_t<Args>> || std::is_array_v<std::remove_reference_t<Args>>) && ...) &&
          (!Borrowing<Kept<Args>> && ...),
      "a pool job may outlive its caller, so it cannot take a view or a raw pointer: pass a value");
  return [function, ... kept = Kept<Args>(std::forward<Args>(args))]() mutable {
    return function(std::move(kept)...);
  };
}

inline constexpr Activity pool_job{"", "a pool job"};

template <class Call, class T = std::invoke_result_t<Call&>>
class AwaitedJob final : public FutureValue<T>, public Job {
 public:
  static Future<T> start(Call call, Allowance allowance) {
    require_room_in_pool();
    auto* job = new AwaitedJob(std::move(call));
    submit(*job, allowance);
    return Future<T>{job, forever};
  }

 private:
  explicit AwaitedJob(Call&& call) : FutureValue<T>(pool_job), call_(std::move(call)) {}

  void execute() noexcept override {
    if (!this->is_abandoned()) this->result.capture(call_);
  }
  void finish() noexcept override {
    this->make_ready();
    this->release();
  }
  void drop() noexcept override { this->release(); }

  Call call_;
};

template <class Function, class... Args>
auto blocking_in(Allowance allowance, Function function, Args&&... args) {
  auto call = bind_job(function, std::forward<Args>(args)...);
  return AwaitedJob<decltype(call)>::start(std::move(call), allowance);
}

}  // namespace detail

/// Runs `function(args...)` on the pool, and gives a future of its result or exception. If the
/// future is dropped, or its wait cancelled, a job that has not started is skipped; one that has,
/// finishes.
template <class Function, class... Args>
auto blocking(Function function, Args&&... args) {
  return detail::blocking_in(detail::Allowance::general, function, std::forward<Args>(args)...);
}

}  // namespace troupe
