#pragma once

// How one type of message gets to an actor whose own type has been forgotten.

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "troupe/actors/stage/handler.hpp"

namespace troupe::detail {

/// One key of a `Keyed`. All recipients of that key share it.
class KeyTarget {
 public:
  virtual ~KeyTarget() = default;
  virtual void stop() const = 0;

  std::uint64_t serial = 0;  ///< orders the keys that have one alias
};

/// An actor, or a key and its alias.
struct Destination {
  Id id;
  std::shared_ptr<const KeyTarget> key;
};

template <class M>
struct Inlet {
  using Message = M;

  const Activity* activity;
  void (*send)(const Destination&, M&&);
  /// As `deliver_step` is to `post_step`. A key has none.
  void (*deliver)(Id, M&&);
  Future<> (*ask)(const Destination&, M&&, WaitLimit limit);
};

template <class R, class M>
struct Inlet<R(M)> : Inlet<std::remove_cvref_t<M>> {
  Future<R> (*ask)(const Destination&, std::remove_cvref_t<M>&&, WaitLimit limit);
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

/// Runs `ask`, if `R` is what `A` answers `M` with.
template <class A, class M, class R, bool is_listed, class Call>
Future<R> ask_expecting(Call ask) {
  if constexpr (std::is_same_v<R, Answer<A, M>>) {
    return ask();
  } else {
    static_assert(!is_listed || !Handles<A, M>,
                  "this actor's answer is not of the type that the Recipient lists");
    throw_answer_not_listed(activity_of<A, M>);
  }
}

template <class A, class M>
struct InletCalls {
  using Receiver = A;

  static void send(const Destination& to, M&& message) {
    post_step<Tell<A, M>>(to.id, std::move(message));
  }
  static void deliver(Id actor, M&& message) {
    deliver_step<Tell<A, M>>(actor, std::move(message));
  }

  template <class R, bool is_listed>
  static Future<R> ask(const Destination& to, M&& message, WaitLimit limit) {
    return ask_expecting<A, M, R, is_listed>([&] {
      Promise<Answer<A, M>> promise;
      auto future = promise.make_future(activity_of<A, M>, limit);
      post_step<Ask<A, M>>(to.id, std::move(message), std::move(promise));
      return future;
    });
  }
};

template <class M>
struct InletCalls<Nobody, M> {
  using Receiver = Nobody;

  static void send(const Destination&, M&&) { report_dead_letter(activity_of<Nobody, M>); }
  static void deliver(Id, M&& message) { send({}, std::move(message)); }

  template <class R, bool>
  static Future<R> ask(const Destination& to, M&& message, WaitLimit limit) {
    send(to, std::move(message));
    return Promise<R>{}.make_future(activity_of<Nobody, M>, limit);
  }
};

template <class A, class M, class Calls = InletCalls<A, M>>
inline constexpr Inlet<M> plain_inlet_of{&activity_of<typename Calls::Receiver, M>, Calls::send,
                                         Calls::deliver, &Calls::template ask<void, false>};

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
