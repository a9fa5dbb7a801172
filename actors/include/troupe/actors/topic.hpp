#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "troupe/actors/recipient.hpp"
#include "troupe/actors/stage/topic.hpp"

namespace troupe {

/// Hands each published `M` to all subscribers, on every shard. It is a handle: copies name the
/// same topic, any thread may publish, and the subscriptions end when the last copy goes.
///
/// A publication costs one record for each shard that has subscribers, and they share one payload.
/// It keeps its place among the publisher's other messages. A slow subscriber holds nobody back:
/// its messages wait, up to `Options::mailbox_limit`.
template <class M>
class Topic {
  static_assert(!detail::View<M>,
                "a message must own its data: send a std::string or a vector, not a view");

 public:
  Topic() = default;
  // With no move operations, no handle is ever empty.
  Topic(const Topic&) = default;
  Topic& operator=(const Topic&) = default;

  /// The subscriber gets what the caller publishes from now on, and what anyone does once the
  /// future is ready. That lasts until it unsubscribes, ends or restarts. Subscribing again does
  /// nothing.
  ///
  /// A handler that takes `const M&` and is no coroutine sees the shared payload; others get a
  /// copy.
  template <class A>
  Future<> subscribe(Ref<A> subscriber) const {
    return detail::subscribe(*state_, subscriber.id(), {&detail::show_publication<A, M>, nullptr});
  }

  Future<> subscribe(const Recipient<M>& subscriber) const {
    return detail::subscribe(*state_, subscriber.id(),
                             {&detail::copy_publication<M>, subscriber.template inlet<M>()});
  }

  /// A subscription is one actor's: `co_await key.resolve()` gives it.
  template <class A, class Key>
  Future<> subscribe(const KeyedRef<A, Key>& key) const = delete;

  /// What was published before may still be waiting for the subscriber, and then arrives.
  Future<> unsubscribe(const Address auto& subscriber) const {
    return detail::unsubscribe(*state_, subscriber.id());
  }

  /// Never waits. With no subscribers, the message is just destroyed.
  void publish(M message) const {
    detail::publish(*new detail::PublicationOf<M>(state_, std::move(message)));
  }

  /// As of a moment ago, counting subscriptions that are under way.
  [[nodiscard]] std::size_t subscriber_count() const { return detail::subscriber_count(*state_); }

  bool operator==(const Topic&) const = default;

 private:
  std::shared_ptr<detail::TopicState> state_ = detail::make_topic();
};

}  // namespace troupe
