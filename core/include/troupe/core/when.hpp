#pragma once

// Waiting for several things at once. They take turns on the caller's shard, as part of the
// caller's own handler or task. Each awaitable is consumed, as it is by `co_await`.

#include <coroutine>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "troupe/core/task.hpp"

namespace troupe {

/// The first of a range to finish, and where in the range it was.
template <class T>
struct First {
  std::size_t index;
  T value;
};

namespace detail {

/// Resumes its waiter once enough branches have finished, or one has thrown.
class Join {
 public:
  explicit Join(std::size_t needed) : needed_(needed) {}

  [[nodiscard]] bool await_ready() const noexcept { return needed_ == 0; }
  void await_suspend(Suspending waiter) noexcept {
    waiter_ = waiter.coroutine;
    waiting_frame_ = waiter.frame;
    waiting_frame_->inner = first_branch_;
  }
  /// The branch that finished last. It rethrows what that threw.
  std::size_t await_resume() {
    if (waiting_frame_ != nullptr) waiting_frame_->inner = nullptr;
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    return last_;
  }

  void add(Completion& branch) noexcept {
    (first_branch_ == nullptr ? first_branch_ : last_branch_->next) = &branch;
    last_branch_ = &branch;
  }

  std::coroutine_handle<> count(std::size_t branch, std::exception_ptr error) noexcept {
    needed_ = error ? 0 : needed_ - 1;
    error_ = std::move(error);
    last_ = branch;
    return needed_ == 0 ? waiter_ : std::noop_coroutine();
  }

 private:
  std::size_t needed_;
  std::size_t last_ = 0;
  std::exception_ptr error_;
  std::coroutine_handle<> waiter_;
  TaskFrame* waiting_frame_ = nullptr;
  Completion* first_branch_ = nullptr;
  Completion* last_branch_ = nullptr;
};

template <class T>
using Joined = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <class T>
class Branch final : TaskOwner<T> {
 public:
  explicit Branch(Task<T> task) : TaskOwner<T>(std::move(task)) {}

  /// Does nothing if the outcome is already decided.
  void start(Join& join, std::size_t index) {
    join_ = &join;
    index_ = index;
    join.add(*this);
    if (!join.await_ready() && TaskAccess::start(this->task_, this)) on_done();
  }

  Joined<T> take() {
    if constexpr (std::is_void_v<T>) {
      return {};
    } else {
      return TaskAccess::result(this->task_).take();
    }
  }

 private:
  std::coroutine_handle<> on_done() noexcept override {
    return join_->count(index_, std::move(TaskAccess::result(this->task_).error));
  }

  Join* join_ = nullptr;
  std::size_t index_ = 0;
};

// The branches are locals in each of these, so the losers unwind before the caller goes on.

template <std::size_t... index, class... T>
Task<std::tuple<Joined<T>...>> all_of(std::index_sequence<index...>, Task<T>... tasks) {
  Join join{sizeof...(T)};
  std::tuple<Branch<T>...> branches{std::move(tasks)...};
  (std::get<index>(branches).start(join, index), ...);
  co_await join;
  co_return std::tuple<Joined<T>...>{std::get<index>(branches).take()...};
}

template <std::size_t... index, class... T>
Task<std::variant<Joined<T>...>> any_of(std::index_sequence<index...>, Task<T>... tasks) {
  Join join{1};
  std::tuple<Branch<T>...> branches{std::move(tasks)...};
  (std::get<index>(branches).start(join, index), ...);
  const std::size_t winner = co_await join;
  std::optional<std::variant<Joined<T>...>> first;
  ((index == winner
        ? void(first.emplace(std::in_place_index<index>, std::get<index>(branches).take()))
        : void()),
   ...);
  co_return std::move(*first);
}

template <class T>
std::vector<Branch<T>> start_branches(std::vector<Branch<T>> branches, Join& join) {
  for (std::size_t index = 0; Branch<T> & branch : branches) branch.start(join, index++);
  return branches;
}

template <class T>
Task<std::conditional_t<std::is_void_v<T>, void, std::vector<Joined<T>>>> all_of(
    std::vector<Branch<T>> unstarted) {
  Join join{unstarted.size()};
  std::vector<Branch<T>> branches = start_branches(std::move(unstarted), join);
  co_await join;
  if constexpr (!std::is_void_v<T>) {
    std::vector<T> values;
    values.reserve(branches.size());
    for (Branch<T>& branch : branches) values.push_back(branch.take());
    co_return values;
  }
}

template <class T>
Task<First<Joined<T>>> any_of(std::vector<Branch<T>> unstarted) {
  if (unstarted.empty()) throw Misuse("when_any was given an empty range, and would never finish");
  Join join{1};
  std::vector<Branch<T>> branches = start_branches(std::move(unstarted), join);
  const std::size_t winner = co_await join;
  co_return First<Joined<T>>{winner, branches[winner].take()};
}

template <class Range>
using ElementOf = std::remove_cvref_t<decltype(*std::begin(std::declval<Range&>()))>;

template <class Range>
concept AwaitableRange = Awaitable<ElementOf<Range>>;

template <class Range>
auto branches_of(Range& range) {
  std::vector<Branch<Awaited<ElementOf<Range>>>> branches;
  for (auto&& awaitable : range) branches.emplace_back(as_task(std::move(awaitable)));
  return branches;
}

}  // namespace detail

/// Gives a tuple of all results, with `std::monostate` for `void`. The first exception cancels the
/// waits that remain, and is rethrown.
template <class... A>
  requires(Awaitable<std::decay_t<A>> && ...)
auto when_all(A&&... awaitables) {
  // NOLINTNEXTLINE(bugprone-move-forwarding-reference): awaiting consumes an lvalue too
  return detail::all_of(std::index_sequence_for<A...>{}, detail::as_task(std::move(awaitables))...);
}

/// Gives a vector of the results in the range's order, or nothing if they are `void`.
template <detail::AwaitableRange Range>
auto when_all(Range&& range) {
  return detail::all_of(detail::branches_of(range));
}

/// Gives the first result as a variant, whose `index()` tells which it was, or rethrows the first
/// exception. The other waits are cancelled; asks that they have sent are still handled.
template <class... A>
  requires(sizeof...(A) > 0) && (Awaitable<std::decay_t<A>> && ...)
auto when_any(A&&... awaitables) {
  // NOLINTNEXTLINE(bugprone-move-forwarding-reference): as above
  return detail::any_of(std::index_sequence_for<A...>{}, detail::as_task(std::move(awaitables))...);
}

/// Gives the `First` of a range that is not empty.
template <detail::AwaitableRange Range>
auto when_any(Range&& range) {
  return detail::any_of(detail::branches_of(range));
}

}  // namespace troupe
