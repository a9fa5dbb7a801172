#pragma once

#include <string>
#include <utility>

#include "troupe/cluster/route.hpp"

namespace troupe::cluster {

/// Messages for every subscriber on every node, in order from each publisher and at most once. Each
/// crosses the network once for each shard that has subscribers. For the node's shards only.
template <Message M>
class Topic {
 public:
  Topic(Node node, std::string name)
      : route_(std::move(node), detail::Route::Kind::topic, std::move(name)) {}

  /// Lasts until `unsubscribe`, or until the actor ends or restarts. A second call changes nothing.
  template <class A>
  Task<> subscribe(Ref<A> actor) const {
    return detail::attach(route_, actor.id(), detail::Protocol<M>::template handlers<A>);
  }

  template <class A>
  void unsubscribe(Ref<A> actor) const {
    detail::detach(route_, actor.id());
  }

  void publish(const M& message) const { route_.send(message_name<M>, wire::Body::of(message)); }

 private:
  detail::Route route_;
};

}  // namespace troupe::cluster
