#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "troupe/actors/background.hpp"
#include "troupe/cluster/route.hpp"

namespace troupe::cluster {

/// A watched actor has stopped, or its node has died, frozen or become unreachable.
struct Lost {
  std::string name;
  std::string why;
};

namespace detail {

template <class M>
inline constexpr core::Activity remote_ask{"a remote actor", message_name<M>};

template <class... Signatures>
class Sender {
  template <class M>
  static auto find_answer() {
    using Known = Protocol<Signatures...>;
    constexpr bool is_known = requires { Known::answer_to(std::type_identity<M>{}); };
    static_assert(is_known, "this message is not among those that the Remote or Group lists");
    if constexpr (is_known) return decltype(Known::answer_to(std::type_identity<M>{})){};
  }

  template <class M>
  using Answer = typename decltype(find_answer<M>())::type;

 public:
  /// Never waits. What cannot be sent or delivered is counted and logged. A message that is too
  /// large or too deep throws `LimitReached`.
  template <Message M>
  void send(const M& message) const {
    static_assert(requires { typename Answer<M>; });
    route_.send(message_name<M>, wire::Body::of(message));
  }

  /// Sends now; awaiting the result waits while the send buffer is over half full.
  template <Message M>
  Task<> push(const M& message, Delay limit = default_push_limit) const {
    send(message);
    return wait_for_room(route_.node(), limit.length());
  }

  /// Sends now, and gives a future of the answer, `Refused`, `RemoteError`, `ActorGone`,
  /// `NobodyThere`, `Unavailable` or `Timeout`.
  template <Message M>
  Future<Answer<M>> ask(const M& message, WaitLimit limit = core::usual_ask_limit) const {
    core::shard_context("ask()");
    auto question = std::make_unique<QuestionFor<Answer<M>>>();
    auto future = question->promise.make_future(remote_ask<M>, limit);
    route_.send(message_name<M>, wire::Body::of(message), std::move(question));
    return future;
  }

  [[nodiscard]] const std::string& name() const { return route_.name(); }

 protected:
  explicit Sender(Route route) : route_(std::move(route)) {}

  template <class A>
  Task<> attach(Ref<A> actor, Route::Tenure tenure = Route::Tenure::open) const {
    return detail::attach(route_, actor.id(), Protocol<Signatures...>::template handlers<A>,
                          tenure);
  }

  Route route_;
};

template <class A>
Task<> report_loss(Route route, Ref<A> watcher) {
  Lost lost{route.name(), co_await wait_until_lost(route)};
  watcher.send(std::move(lost));
}

}  // namespace detail

/// The address of whichever actor has a name, on any node: `Remote<Add, int(Get)>`. Messages from
/// one sender arrive in order and at most once. It is copyable, and for the node's shards only.
template <class... Signatures>
class Remote : public detail::Sender<Signatures...> {
  using Route = detail::Route;

 public:
  Remote(Node node, std::string name)
      : detail::Sender<Signatures...>(Route{std::move(node), Route::Kind::actor, std::move(name)}) {
  }

  /// Gives `actor` the name until it ends. Throws `NameTaken` if another answers to it, but cannot
  /// see one that is frozen, cut off or being exposed at the same moment.
  template <class A>
  Task<> expose(Ref<A> actor) const {
    return this->attach(actor);
  }

  /// As `expose`, under a lease, so there are never two. If the lease cannot be renewed, the actor
  /// is killed before another can get the name.
  template <class A>
  Task<> expose_unique(Ref<A> actor) const {
    return this->attach(actor, Route::Tenure::leased);
  }

  /// Takes the name from `actor`, which is on this node.
  template <class A>
  void withdraw(Ref<A> actor) const {
    detail::detach(this->route_, actor.id());
  }

  /// Ends, with the reason, when the actor that has the name now has gone: at once, if none has.
  Task<std::string> lost() const { return detail::wait_until_lost(this->route_); }

  /// Inside an actor: `watcher` gets `Lost` then, unless the calling actor ends or cancels first.
  template <class A>
  TaskHandle watch(Ref<A> watcher) const {
    return troupe::start(detail::report_loss(this->route_, watcher));
  }
};

/// Work shared by actors on any nodes. Each message goes to one member, picked at random, at most
/// once. Used as `Remote` is.
template <class... Signatures>
class Group : public detail::Sender<Signatures...> {
  using Route = detail::Route;

 public:
  Group(Node node, std::string name)
      : detail::Sender<Signatures...>(Route{std::move(node), Route::Kind::group, std::move(name)}) {
  }

  /// Makes `actor` a member until it ends or leaves.
  template <class A>
  Task<> join(Ref<A> actor) const {
    return this->attach(actor);
  }

  template <class A>
  void leave(Ref<A> actor) const {
    detail::detach(this->route_, actor.id());
  }
};

}  // namespace troupe::cluster
