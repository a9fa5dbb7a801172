#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "troupe/core/options.hpp"
#include "troupe/core/task.hpp"

namespace troupe {

/// A function or lambda that returns a `Task`.
template <class F>
concept App = std::invocable<F&> && Awaitable<std::invoke_result_t<F&>>;

namespace detail {

template <App F>
using AppValue = Awaited<std::invoke_result_t<F&>>;

/// Has `drive` run `app` to its end, as a `Task<>`, and returns the app's value.
template <App F, class Drive>
AppValue<F> drive_app(F& app, Drive drive) {
  Result<AppValue<F>> result;
  drive([](F& body, Result<AppValue<F>>& into) -> Task<> {
    if constexpr (std::is_void_v<AppValue<F>>) {
      co_await body();
    } else {
      into.value.emplace(co_await body());
    }
  }(app, result));
  return result.take();
}

}  // namespace detail

/// Shard threads and a pool, for a program with a `main` of its own. Actors outlive the app that
/// spawned them, and any thread may `send` to them. A process can have 15 runtimes at once.
class Runtime {
 public:
  explicit Runtime(const Options& options = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  /// Shuts down. It logs the `ShutdownTimeout` that `shutdown` would throw. It does nothing in a
  /// forked child, or once a handler or a job has called `exit`.
  ~Runtime();

  /// Runs `app()` on shard 0, and returns its value or rethrows. For any thread but a shard.
  template <App F>
  detail::AppValue<F> block_on(F&& app) {
    return detail::drive_app(app, [this](Task<> task) { run_to_end(std::move(task)); });
  }

  /// Drains messages and jobs, runs `Stopping`, destroys the actors and ends the threads. Throws
  /// `ShutdownTimeout` if that takes longer than `Options::shutdown_timeout`.
  void shutdown();

 private:
  class Threads;
  void run_to_end(Task<> app);

  std::weak_ptr<Threads> threads_;
};

/// Runs `app()` in a new runtime, shuts that down, and returns the app's value or rethrows.
template <App F>
detail::AppValue<F> run(const Options& options, F&& app) {
  Runtime runtime{options};
  detail::Result<detail::AppValue<F>> result;
  result.value.emplace(detail::value_of([&] { return runtime.block_on(app); }));
  runtime.shutdown();
  return result.take();
}

template <App F>
detail::AppValue<F> run(F&& app) {
  return run(Options{}, app);
}

}  // namespace troupe
