#pragma once

#include <chrono>
#include <compare>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include "troupe/actors/push.hpp"
#include "troupe/actors/stage/handler.hpp"
#include "troupe/core/format.hpp"
#include "troupe/core/future.hpp"
#include "troupe/core/id.hpp"

namespace troupe {

inline constexpr std::chrono::seconds default_ask_limit{5};

namespace detail {

inline constexpr WaitLimit usual_ask_limit = WaitLimit::by_default(default_ask_limit);

void stop_actor(Id actor);
void kill_actor(Id actor);
Future<> await_start(Id actor, const Activity& activity);
Future<> await_end(Id actor, const Activity& activity);
void require_no_self_ask(const Activity& activity);
std::string describe_actor(std::string_view type, Id actor);

/// Throws `Misuse` off the shards, and if a handler asks its own actor, which could never answer.
inline void check_ask(Id actor, const Activity& activity) {
  shard_context("ask()");
  const Cell* asker = this_stage().running;
  if (asker != nullptr && asker->id() == actor) [[unlikely]] {
    require_no_self_ask(activity);
  }
}

template <class A>
inline constexpr Activity start_of{type_name<A>, "started()"};
template <class A>
inline constexpr Activity end_of{type_name<A>, "stopped()"};

}  // namespace detail

/// The address of an actor: 8 bytes, copyable, and safe to use at any time. It does not keep the
/// actor alive, and what is sent once the actor has ended is a dead letter. `send`, `stop` and
/// `kill` work on any thread; the calls that give something to await, on shards only.
template <class A>
class Ref {
 public:
  Ref() = default;
  /// `id` must be that of an `A`.
  explicit Ref(Id id) : id_(id) {}

  /// Never waits and never drops.
  template <class M>
  [[gnu::always_inline]] void send(M&& message) const {
    if constexpr (detail::check_handover<M>()) {
      detail::post_step<detail::Tell<A, std::decay_t<M>>>(id_, std::forward<M>(message));
    }
  }

  /// Sends now; awaiting the result waits while the receiver is overloaded, or throws `Timeout`.
  template <class M>
  Push push(M&& message, WaitLimit limit = detail::usual_push_limit) const {
    send(std::forward<M>(message));
    return {id_, &detail::activity_of<A, std::decay_t<M>>, limit};
  }

  /// Sends now, and gives a future of the answer, the handler's exception, `ActorGone` or
  /// `Timeout`.
  template <class M, class Message = std::decay_t<M>, class Receiver = A>
  Future<detail::Answer<Receiver, Message>> ask(M&& message,
                                                WaitLimit limit = detail::usual_ask_limit) const {
    const detail::Activity& activity = detail::activity_of<A, Message>;
    detail::check_ask(id_, activity);
    detail::Promise<detail::Answer<A, Message>> promise;
    auto future = promise.make_future(activity, limit);
    if constexpr (detail::check_handover<M>()) {
      detail::post_step<detail::Ask<A, Message>>(id_, std::forward<M>(message), std::move(promise));
    }
    return future;
  }

  /// Stops it after the messages that the caller has already sent.
  void stop() const { detail::stop_actor(id_); }
  /// Ends it ahead of waiting messages, even while it is suspended, with the error `Killed`.
  void kill() const { detail::kill_actor(id_); }

  /// Ready once the constructor and `Started` have run. It rethrows their exception.
  Future<> started() const { return detail::await_start(id_, detail::start_of<A>); }
  /// Ready once it has ended for any reason, and after all that it sent to this shard.
  Future<> stopped() const { return detail::await_end(id_, detail::end_of<A>); }

  [[nodiscard]] Id id() const { return id_; }
  [[nodiscard]] unsigned shard() const { return id_.shard(); }
  explicit operator bool() const { return static_cast<bool>(id_); }
  auto operator<=>(const Ref&) const = default;

 private:
  Id id_;
};

}  // namespace troupe

template <>
struct std::hash<troupe::Id> {
  std::size_t operator()(troupe::Id id) const noexcept {
    // Leaves out what differs between runtimes, so that a simulation replays in any process.
    return id.slot() ^ (std::size_t{id.shard()} << 24) ^ (id.generation() % 1024 * 0x9e3779b1);
  }
};

template <class A>
struct std::hash<troupe::Ref<A>> {
  std::size_t operator()(troupe::Ref<A> ref) const noexcept { return hash<troupe::Id>{}(ref.id()); }
};

/// As `#shard.slot.generation`.
template <>
struct fmt::formatter<troupe::Id> : fmt::formatter<fmt::string_view> {
  fmt::format_context::iterator format(troupe::Id id, fmt::format_context& context,
                                       std::string_view type = "") const;
};

/// As `Type#shard.slot.generation`.
template <class A>
struct fmt::formatter<troupe::Ref<A>> : fmt::formatter<troupe::Id> {
  auto format(troupe::Ref<A> ref, fmt::format_context& context) const {
    return formatter<troupe::Id>::format(ref.id(), context, troupe::detail::type_name<A>);
  }
};
