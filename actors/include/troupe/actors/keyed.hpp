#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "troupe/actors/stage/keyed.hpp"

namespace troupe {

/// The address of whichever actor has one key. It is copyable, and its calls mean what a `Ref`'s
/// do. The key is looked up as each message arrives, so there is always an actor to take it.
template <class A, class Key>
class KeyedRef {
 public:
  // Hashing the copy instead would have to wait for it to be written.
  template <class K>
  KeyedRef(const detail::KeyspaceHandle& keyspace, K&& key)
      : keyspace_(keyspace), hash_(detail::spread_hash(key)), key_(std::forward<K>(key)) {}

  template <class M>
  void send(M&& message) const& {
    post<detail::Tell<A, std::decay_t<M>>>(key_, std::forward<M>(message));
  }
  template <class M>
  void send(M&& message) && {
    post<detail::Tell<A, std::decay_t<M>>>(std::move(key_), std::forward<M>(message));
  }

  template <class M>
  Push push(M&& message, WaitLimit limit = detail::usual_push_limit) const {
    send(std::forward<M>(message));
    return {alias(), &detail::activity_of<A, std::decay_t<M>>, limit};
  }

  /// It also fails with `LimitReached`, and with the exception of an actor that could not start.
  template <class M, class Message = std::decay_t<M>, class Receiver = A>
  Future<detail::Answer<Receiver, Message>> ask(M&& message,
                                                WaitLimit limit = detail::usual_ask_limit) const {
    return request<detail::Ask<A, Message>>(limit, std::forward<M>(message));
  }

  /// The actor that has the key now, started if need be: to watch it, or to subscribe it.
  Future<Ref<A>> resolve(WaitLimit limit = detail::usual_ask_limit) const {
    return request<detail::Resolve<A>>(limit);
  }

  /// Stops the actor, if there is one, after the caller's earlier messages.
  void stop() const { post<detail::StopByKey>(key_); }

  [[nodiscard]] const Key& key() const { return key_; }
  [[nodiscard]] unsigned shard() const { return alias().shard(); }

 private:
  template <class...>
  friend class Recipient;
  template <class, class>
  friend struct detail::InletCalls;

  struct Target;

  [[nodiscard]] detail::Destination destination() const {
    const auto is_same_key = [](const detail::KeyTarget& one,
                                const detail::KeyTarget& other) -> bool {
      return static_cast<const Target&>(one).ref.key_ == static_cast<const Target&>(other).ref.key_;
    };
    return {alias(),
            directory().rules->targets.share(hash_, std::make_unique<Target>(*this), is_same_key)};
  }

  [[nodiscard]] detail::Directory& directory() const { return keyspace_->directory_for(hash_); }
  [[nodiscard]] Id alias() const { return keyspace_->alias_for(hash_); }

  template <class Step, class K, class... Args>
  void post(K&& key, Args&&... args) const {
    using Call = detail::KeyedCall<Key, Step>;
    detail::post<Call>(Call::type(), alias(), &directory(), hash_, std::forward<K>(key),
                       Step{std::forward<Args>(args)...});
  }

  template <class Step, class... Args>
  auto request(WaitLimit limit, Args&&... args) const {
    detail::shard_context("ask()");
    if (detail::is_alias_of_running_actor(alias())) [[unlikely]] {
      const detail::KeyEntry* entry = directory().find(hash_, key_);
      if (entry != nullptr) detail::check_ask(entry->actor(), Step::activity);
    }
    decltype(Step::promise) promise;
    auto future = promise.make_future(Step::activity, limit);
    post<Step>(key_, std::forward<Args>(args)..., std::move(promise));
    return future;
  }

  detail::KeyspaceHandle keyspace_;
  std::uint64_t hash_;
  Key key_;
};

template <class A, class Key>
struct KeyedRef<A, Key>::Target final : detail::KeyTarget {
  explicit Target(const KeyedRef& of) : ref(of) {}
  void stop() const override { ref.stop(); }
  KeyedRef ref;
};

template <class A, class Key, class M>
struct detail::InletCalls<KeyedRef<A, Key>, M> {
  using Receiver = A;

  static const KeyedRef<A, Key>& ref_of(const Destination& to) {
    return static_cast<const typename KeyedRef<A, Key>::Target&>(*to.key).ref;
  }

  static void send(const Destination& to, M&& message) { ref_of(to).send(std::move(message)); }
  static constexpr std::nullptr_t deliver = nullptr;

  template <class R, bool is_listed>
  static Future<R> ask(const Destination& to, M&& message, WaitLimit limit) {
    return ask_expecting<A, M, R, is_listed>(
        [&] { return ref_of(to).ask(std::move(message), limit); });
  }
};

/// One `A(key, args...)` for each key, started by its first message, on the shard that its hash
/// picks. Messages that wait for an actor when it stops or fails go, in order, to a fresh one.
///
/// It is a handle: make it on a shard, and use copies on any thread. Like other actors, these live
/// until they stop, whatever becomes of the handles. `Key` needs `std::hash` and `==`.
template <class A, class Key>
class Keyed {
  static_assert(!detail::Borrowing<Key>, "a key must be a value: not a view or a pointer");

 public:
  Keyed() : Keyed(KeyedOptions{}) {}

  /// Each actor gets copies of `args`, which are read from several shards at once.
  template <class... Args>
  explicit Keyed(const KeyedOptions& options, Args&&... args)
      : keyspace_(detail::make_keyed_factory<A, Key>(std::forward<Args>(args)...), options) {}

  template <class Arg, class... Args>
    requires(!std::same_as<std::decay_t<Arg>, KeyedOptions> &&
             !std::same_as<std::decay_t<Arg>, Keyed>)
  explicit Keyed(Arg&& arg, Args&&... args)
      : Keyed(KeyedOptions{}, std::forward<Arg>(arg), std::forward<Args>(args)...) {}

  KeyedRef<A, Key> operator[](const Key& key) const { return {keyspace_, key}; }
  KeyedRef<A, Key> operator[](Key&& key) const { return {keyspace_, std::move(key)}; }

  /// How many keys have an actor, as of a moment ago.
  [[nodiscard]] std::size_t size() const { return keyspace_.key_count(); }

 private:
  detail::KeyspaceHandle keyspace_;
};

}  // namespace troupe
