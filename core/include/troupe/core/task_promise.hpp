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

template <class T>
inline constexpr bool holds_task<Task<T>> = true;

/// Whether a parameter of this type may give access to the caller's data.
template <class Param>
concept RefersOutside = std::is_reference_v<Param> || std::is_pointer_v<Param> ||
                        holds_task<Param> || ContiguousView<Param>;

// Not a concept, since `T` may be completed later.
template <class T, std::size_t = sizeof(T)>
constexpr bool is_known_empty(int /*preferred*/) {
  return std::is_empty_v<T>;
}
template <class T>
constexpr bool is_known_empty(...) {
  return false;
}

template <class T>
const void* plain_address(T* pointer) noexcept {
  if constexpr (std::is_function_v<T>) {
    return nullptr;
  } else {
    return const_cast<const std::remove_cv_t<T>*>(pointer);
  }
}

template <class Param, class Value>
const void* referent_of(Value& value) noexcept {
  if constexpr (std::is_reference_v<Param>) {
    return is_known_empty<Value>(0) ? nullptr : detail::plain_address(std::addressof(value));
  } else if constexpr (std::is_pointer_v<Param>) {
    return detail::plain_address(value);
  } else if constexpr (holds_task<Param>) {
    return frame_of(value);
  } else if constexpr (ContiguousView<Param>) {
    return value.empty() ? nullptr : detail::plain_address(std::data(value));
  } else {
    return nullptr;
  }
}

struct AnyParameter {
  template <class T>
  AnyParameter(const T& /*parameter*/) noexcept {}
};

/// For a task with parameters that could dangle: it notes what they refer to, for `start` to check.
/// `First` is the object if the coroutine is a member or a lambda.
template <class T, class First, class... Rest>
class BorrowingPromise : public TaskPromise<T> {
  template <class Param>
  using Seen = const std::remove_reference_t<Param>&;
  template <class Param>
  using Ignored = AnyParameter;

 public:
  BorrowingPromise(Seen<First> first, Seen<Rest>... rest) noexcept
      : referents_{detail::referent_of<First>(first), detail::referent_of<Rest>(rest)...} {
    this->list_borrowed = &list<false>;
  }

  /// Clang does not show a lambda to its promise, so `start` looks for its address in the frame.
  explicit BorrowingPromise(Seen<Rest>... rest) noexcept
      : referents_{nullptr, detail::referent_of<Rest>(rest)...} {
    this->list_borrowed = &list<can_be_searched()>;
  }

  /// The last resort, for parameters with unusual qualifiers, which go unchecked.
  BorrowingPromise(Ignored<First> /*first*/, Ignored<Rest>... /*rest*/) noexcept {}

  static void* operator new(std::size_t size) {
    void* frame = allocate_frame(size);
    if constexpr (can_be_searched()) std::memset(frame, 0, frame_capacity(frame));
    return frame;
  }
  static void operator delete(void* frame, std::size_t size) noexcept {
    deallocate_frame(frame, size);
  }

 private:
  // An object with padding could bring stale addresses into the frame.
  static constexpr bool can_be_searched() {
    using Object = std::remove_reference_t<First>;
    if constexpr (requires { &Object::operator(); }) {
      return std::is_reference_v<First> && !std::is_empty_v<Object> &&
             (has_no_padding<Rest>() && ...);
    } else {
      return false;
    }
  }

  template <class Param>
  static constexpr bool has_no_padding() {
    if constexpr (std::is_reference_v<Param> || std::is_scalar_v<Param>) {
      return true;
    } else {
      return std::has_unique_object_representations_v<Param>;
    }
  }

  template <bool searches>
  static Borrowed list(const TaskFrame& frame) {
    auto& self = const_cast<BorrowingPromise&>(static_cast<const BorrowingPromise&>(frame));
    Borrowed borrowed{self.referents_, holds_task<First> ? 1U : 0U};
    [[maybe_unused]] std::uint32_t bit = 1;
    ((bit <<= 1, borrowed.task_parameters |= holds_task<Rest> ? bit : 0), ...);
    if constexpr (searches) {
      borrowed.frame_to_search =
          std::coroutine_handle<BorrowingPromise>::from_promise(self).address();
    }
    return borrowed;
  }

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
