#pragma once

// How one type of message gets to an actor whose own type has been forgotten.

#include <type_traits>
#include <utility>

#include "troupe/actors/stage/handler.hpp"

namespace troupe::detail {

template <class M>
struct Inlet {
  using Message = M;

  const Activity* activity;
  void (*send)(Id, M&&);
  /// As `deliver_step` is to `post_step`.
  void (*deliver)(Id, M&&);
  Future<> (*ask)(Id, M&&, Duration limit);
};

template <class R, class M>
struct Inlet<R(M)> : Inlet<std::remove_cvref_t<M>> {
  Future<R> (*ask)(Id, std::remove_cvref_t<M>&&, Duration limit);
};

template <class Signature>
using MessageIn = typename Inlet<Signature>::Message;

/// Whether an actor that takes all of `Wider` takes `Signature`.
template <class Signature, class... Wider>
concept Offers = (std::is_base_of_v<Inlet<Signature>, Inlet<Wider>> || ...);

/// Cast to this, an argument of the forwarded type `M` can be moved from: it is copied if need be.
template <class M>
using Moved = std::conditional_t<std::is_same_v<M, std::decay_t<M>>, M&&, std::decay_t<M>>;

/// Stands for the actor behind an empty `Recipient`, whose messages are dead letters.
struct Nobody;

[[noreturn]] void throw_answer_not_listed(const Activity& activity);

template <class A, class M>
struct InletCalls {
  static void send(Id actor, M&& message) { post_step<Tell<A, M>>(actor, std::move(message)); }
  static void deliver(Id actor, M&& message) {
    deliver_step<Tell<A, M>>(actor, std::move(message));
  }

  template <class R, bool is_listed>
  static Future<R> ask(Id actor, M&& message, Duration limit) {
    if constexpr (std::is_same_v<R, Answer<A, M>>) {
      Promise<R> promise;
      Future<R> future = promise.make_future(activity_of<A, M>, limit);
      post_step<Ask<A, M>>(actor, std::move(message), std::move(promise));
      return future;
    } else {
      static_assert(!is_listed || !Handles<A, M>,
                    "this actor's answer is not of the type that the Recipient lists");
      throw_answer_not_listed(activity_of<A, M>);
    }
  }
};

template <class M>
struct InletCalls<Nobody, M> {
  static void send(Id, M&&) { report_dead_letter(activity_of<Nobody, M>); }
  static constexpr auto deliver = &send;

  template <class R, bool>
  static Future<R> ask(Id actor, M&& message, Duration limit) {
    send(actor, std::move(message));
    return Promise<R>{}.make_future(activity_of<Nobody, M>, limit);
  }
};

template <class A, class M, class Calls = InletCalls<A, M>>
inline constexpr Inlet<M> plain_inlet_of{&activity_of<A, M>, Calls::send, Calls::deliver,
                                         &Calls::template ask<void, false>};

template <class A, class M>
inline constexpr Inlet<M> inlet_of = plain_inlet_of<A, M>;

template <class A, class R, class M>
inline constexpr Inlet<R(M)> inlet_of<A, R(M)>{
    plain_inlet_of<A, std::remove_cvref_t<M>>,
    &InletCalls<A, std::remove_cvref_t<M>>::template ask<R, true>};

template <class Signature>
struct InletFor {
  const Inlet<Signature>* pointer = &inlet_of<Nobody, Signature>;
};

template <class M, class First, class... Rest>
auto pick_inlet(const InletFor<First>& first, const InletFor<Rest>&... rest) {
  if constexpr (std::is_same_v<M, MessageIn<First>> || sizeof...(Rest) == 0) {
    return first.pointer;
  } else {
    return pick_inlet<M>(rest...);
  }
}

}  // namespace troupe::detail
