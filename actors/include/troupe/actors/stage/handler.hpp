#pragma once

// Finds the `on` that takes exactly `M`, and calls it.

#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include "troupe/actors/reply.hpp"
#include "troupe/actors/stage/coroutine.hpp"
#include "troupe/core/future.hpp"
#include "troupe/core/owning.hpp"

namespace troupe::detail {

template <class A, class R, class... Params>
concept Declares = requires { static_cast<R (A::*)(Params...)>(&A::on); } || requires {
  static_cast<R (A::*)(Params...) const>(&A::on);
} || requires { static_cast<R (*)(Params...)>(&A::on); };

template <class A, class R, class M, class... Rest>
concept DeclaresExactly =
    Declares<A, R, M, Rest...> || Declares<A, R, const M&, Rest...> || Declares<A, R, M&&, Rest...>;

template <class A, class... Args>
concept Resolves = requires { std::declval<A&>().on(std::declval<Args>()...); };

/// Calling a const handler is ambiguous if one that is not const could take the message by
/// conversion, unless the actor is const too.
template <class A, class... Args>
using Callee = std::conditional_t<Resolves<A, Args...>, A, const A>;

template <class A, class M>
using Returned = decltype(std::declval<Callee<A, M>&>().on(std::declval<M>()));

template <class A, class M>
concept HandlesByReturning = DeclaresExactly<A, Returned<A, M>, M>;

template <class Param>
struct ReplyFinder {
  template <class R, class C>
  static std::type_identity<R> in(void (C::*)(Param, Reply<R>));
  template <class R, class C>
  static std::type_identity<R> in(void (C::*)(Param, Reply<R>) const);
  template <class R>
  static std::type_identity<R> in(void (*)(Param, Reply<R>));
};

template <class A, class Param>
concept TakesReply = requires { ReplyFinder<Param>::in(&A::on); };

/// Whether `A` has a public handler for exactly `M`.
template <class A, class M>
concept Handles =
    HandlesByReturning<A, M> || TakesReply<A, M> || TakesReply<A, const M&> || TakesReply<A, M&&>;

template <class M, class Param>
struct RefuseParameter {
  static_assert(!std::is_same_v<M, std::remove_cv_t<Param>>,
                "this actor has an on() for this message that would never run: make it public, and "
                "have it take the message by value or by const reference");
};

/// The compiler tries to convert it to the parameter of every `on`, public or not.
template <class M>
struct ParameterProbe {
  template <class Param, std::size_t = sizeof(RefuseParameter<M, Param>),
            class = std::enable_if_t<!sizeof(Param*)>>
  operator Param&() const;
};

/// As `Handles`, for a message that an actor need not handle. A handler that cannot be called does
/// not compile, since nothing else would tell.
template <class A, class M>
constexpr bool handles_optional() {
  if constexpr (!Handles<A, M>) {
    static_cast<void>(Resolves<A, ParameterProbe<M>>);
    static_cast<void>(Resolves<A, ParameterProbe<M>, Reply<>>);
  }
  return Handles<A, M>;
}

template <class T>
struct TaskTraits : std::false_type {
  using Value = std::remove_cvref_t<T>;
};
template <class T>
struct TaskTraits<Task<T>> : std::true_type {
  using Value = T;
};

template <class A, class M>
auto answer_type() {
  if constexpr (HandlesByReturning<A, M>) {
    return std::type_identity<typename TaskTraits<Returned<A, M>>::Value>{};
  } else if constexpr (TakesReply<A, M>) {
    return decltype(ReplyFinder<M>::in(&A::on)){};
  } else if constexpr (TakesReply<A, const M&>) {
    return decltype(ReplyFinder<const M&>::in(&A::on)){};
  } else if constexpr (TakesReply<A, M&&>) {
    return decltype(ReplyFinder<M&&>::in(&A::on)){};
  } else {
    return std::type_identity<void>{};
  }
}

/// What asking an `A` with an `M` gives.
template <class A, class M>
using Answer = typename decltype(answer_type<A, M>())::type;

/// Keeps the message alive for as long as the coroutine that may refer to it.
template <class A, class M>
class CoroutineHandler final : public Coroutine {
 public:
  CoroutineHandler(Cell& cell, M&& message, Promise<Answer<A, M>>&& promise)
      : Coroutine(cell, activity_of<A, M>),
        message_(std::move(message)),
        promise_(std::move(promise)) {
    task_ = static_cast<Callee<A, M>*>(cell.object)->on(std::move(message_));
  }

 private:
  friend Coroutine;

  void start() override { TaskAccess::start(task_, nullptr); }

  bool try_conclude() noexcept override {
    if (!TaskAccess::is_done(task_)) return false;
    try {
      promise_.set_value(value_of([this] { return TaskAccess::result(task_).take(); }));
    } catch (...) {
      handler_threw(cell(), activity(), std::current_exception(), static_cast<bool>(promise_));
      promise_.set_error(std::current_exception());
    }
    return true;
  }

  M message_;
  Promise<Answer<A, M>> promise_;
  Task<Answer<A, M>> task_;
};

/// Runs the handler inside the present step, and answers `promise` unless that is empty.
template <class A, class M>
void handle(Cell& cell, M&& message, Promise<Answer<A, M>>&& promise) {
  using Self =
      std::conditional_t<HandlesByReturning<A, M>, Callee<A, M>, Callee<A, M, Reply<Answer<A, M>>>>;
  Self& actor = *static_cast<A*>(cell.object);
  const bool was_asked = static_cast<bool>(promise);
  try {
    if constexpr (!HandlesByReturning<A, M>) {
      PendingReply::lend(promise,
                         [&](auto reply) { actor.on(std::forward<M>(message), std::move(reply)); });
    } else if constexpr (TaskTraits<Returned<A, M>>::value) {
      Coroutine::begin_handler(
          new CoroutineHandler<A, M>(cell, std::forward<M>(message), std::move(promise)));
    } else {
      promise.set_value(
          value_of([&]() -> Answer<A, M> { return actor.on(std::forward<M>(message)); }));
    }
  } catch (...) {
    handler_threw(cell, activity_of<A, M>, std::current_exception(), was_asked);
    promise.set_error(std::current_exception());
  }
}

template <class A>
concept IsDefined = requires { sizeof(A); };

template <class A, class M>
constexpr bool check_message() {
  static_assert(IsDefined<A>, "define this actor somewhere in the file that sends to it");
  static_assert(!View<M>,
                "a message must own its data: send a std::string or a vector, not a view");
  static_assert(!IsDefined<A> || View<M> || Handles<A, M>,
                "this actor has no public on() for exactly this message type");
  return !View<M> && Handles<A, M>;
}

/// Whether an argument of the forwarded type `M` can become a message.
template <class M>
constexpr bool check_handover() {
  static_assert(std::is_constructible_v<std::decay_t<M>, M>,
                "this message cannot be copied: send it with std::move");
  return std::is_constructible_v<std::decay_t<M>, M>;
}

/// Runs the handler for `M` inside the present step, with nobody to answer.
template <class A, class M>
[[gnu::always_inline]] inline void handle(Cell& cell, M&& message) {
  if constexpr (!check_message<A, M>()) {
    return;
  } else if constexpr (requires { requires !TaskTraits<Returned<A, M>>::value; } &&
                       HandlesByReturning<A, M>) {
    static_cast<void>(static_cast<Callee<A, M>*>(cell.object)->on(std::forward<M>(message)));
  } else {
    handle<A, M>(cell, std::forward<M>(message), {});
  }
}

/// Whether the handler only looks at the message, and is done with it when it returns.
template <class A, class M>
concept ReadsInPlace = Declares<A, Returned<A, M>, const M&> && !TaskTraits<Returned<A, M>>::value;

/// As `handle`, leaving `message` as it is: a handler that needs its own gets a copy.
template <class A, class M>
void handle_shared(Cell& cell, const M& message) {
  if constexpr (ReadsInPlace<A, M>) {
    static_cast<void>(static_cast<Callee<A, const M&>*>(cell.object)->on(message));
  } else {
    handle<A, M>(cell, M(message));
  }
}

template <class A, class M, RecordKind record_kind = RecordKind::message>
struct Tell {
  static constexpr const Activity& activity = activity_of<A, M>;
  static constexpr RecordKind kind = record_kind;
  void operator()(Cell& cell) { handle<A, M>(cell, std::move(message)); }
  M message;
};

template <class A, class M>
struct Ask {
  static constexpr const Activity& activity = activity_of<A, M>;
  static constexpr RecordKind kind = RecordKind::message;
  void operator()(Cell& cell) {
    if constexpr (check_message<A, M>()) handle<A, M>(cell, std::move(message), std::move(promise));
  }
  M message;
  Promise<Answer<A, M>> promise;
};

}  // namespace troupe::detail
