#pragma once

// The promise types behind `Task`.

#include <array>
#include <coroutine>
#include <cstring>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include "troupe/core/owning.hpp"
#include "troupe/core/pooled.hpp"
#include "troupe/core/result.hpp"
#include "troupe/core/task_frame.hpp"

namespace troupe {

template <class T = void>
class Task;

namespace detail {

template <class T>
struct PromiseValue : TaskFrame {
  template <class U = T>
  void return_value(U&& value) {
    result.value.emplace(std::forward<U>(value));
  }
  Result<T> result;
};

template <>
struct PromiseValue<void> : TaskFrame {
  static void return_void() noexcept {}
  Result<void> result;
};

struct FinishTask : std::suspend_always {
  static std::coroutine_handle<> await_suspend(Suspending task) noexcept {
    Completion* completion = task.frame->completion;
    return completion != nullptr ? completion->on_done() : std::noop_coroutine();
  }
};

template <class T>
struct TaskPromise : PromiseValue<T> {
  static void* operator new(std::size_t size) { return allocate_frame(size); }
  static void operator delete(void* frame, std::size_t size) noexcept {
    deallocate_frame(frame, size);
  }

  Task<T> get_return_object() noexcept {
    return Task<T>{std::coroutine_handle<TaskPromise>::from_promise(*this)};
  }
  static std::suspend_always initial_suspend() noexcept { return {}; }
  static FinishTask final_suspend() noexcept { return {}; }
  void unhandled_exception() noexcept { this->result.error = std::current_exception(); }

  template <class A>
  [[gnu::always_inline]] static A&& await_transform(A&& awaitable) noexcept {
    static_assert(OwnAwaitable<A> || OwnByFreeOperator<A>,
                  "a troupe::Task cannot await another library's awaitable, which would resume it "
                  "on that library's thread; use troupe::from_callback");
    return static_cast<A&&>(awaitable);
  }
};

template <class Param>
concept ContiguousView = View<Param> && requires(const Param& view) { view.empty() + view.data(); };

/// Whether a parameter of this type gives access to the caller's data.
template <class Param, class Target = std::remove_pointer_t<std::remove_reference_t<Param>>>
concept RefersOutside = ContiguousView<Param> ||
                        (!std::is_same_v<Param, Target> && !std::is_function_v<Target> &&
                         !requires { requires sizeof(Target) == 1 && std::is_empty_v<Target>; });

template <class Param, class Value>
const void* referent_of(const Value& value) noexcept {
  if constexpr (!RefersOutside<Param>) {
    return nullptr;
  } else if constexpr (std::is_reference_v<Param>) {
    return const_cast<const std::remove_cv_t<Value>*>(std::addressof(value));
  } else if constexpr (std::is_pointer_v<Param>) {
    return const_cast<const std::remove_cv_t<std::remove_pointer_t<Param>>*>(value);
  } else {
    return value.empty() ? nullptr : value.data();
  }
}

/// For a task with parameters that could dangle: it notes what they refer to, for `start` to check.
/// `First` is the object if the coroutine is a member or a lambda.
template <class T, class First, class... Rest>
class BorrowingPromise : public TaskPromise<T> {
  template <class Param>
  using Seen = const std::remove_reference_t<Param>&;

 public:
  BorrowingPromise(Seen<First> first, Seen<Rest>... rest) noexcept
      : referents_{referent_of<First>(first), referent_of<Rest>(rest)...} {
    this->borrowed = referents_;
  }

  /// Clang does not show a lambda to its promise, so `start` looks for its address in the frame.
  explicit BorrowingPromise(Seen<Rest>... rest) noexcept
      : referents_{nullptr, referent_of<Rest>(rest)...} {
    this->borrowed = referents_;
    this->has_unlisted_closure = can_be_searched;
  }

  static void* operator new(std::size_t size) {
    void* frame = allocate_frame(size);
    if constexpr (can_be_searched) std::memset(frame, 0, frame_capacity(frame));
    return frame;
  }
  static void operator delete(void* frame, std::size_t size) noexcept {
    deallocate_frame(frame, size);
  }

 private:
  // A copied object could bring stale addresses into the frame, in its padding.
  static constexpr bool can_be_searched = RefersOutside<First> && requires {
    &std::remove_reference_t<First>::operator();
  } && ((std::is_reference_v<Rest> || std::is_scalar_v<Rest>) && ...);

  std::array<const void*, 1 + sizeof...(Rest)> referents_;
};

}  // namespace detail
}  // namespace troupe

template <class T, class... Params>
  requires(troupe::detail::RefersOutside<Params> || ...)
struct std::coroutine_traits<troupe::Task<T>, Params...> {
  using promise_type = troupe::detail::BorrowingPromise<T, Params...>;
  // A `Task` finds its frame from the base's address and alignment.
  static_assert(alignof(promise_type) == alignof(troupe::detail::TaskPromise<T>));
};
