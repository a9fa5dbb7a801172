#include "troupe/cluster/route.hpp"

#include <fmt/format.h>

#include <array>

#include "desk.hpp"
#include "listener.hpp"
#include "troupe/core/sleep.hpp"

namespace troupe::cluster::detail {
namespace {

constexpr core::Activity attaching{"", "an actor's shard to subscribe"};
constexpr unsigned missed_heartbeats_allowed = 3;

// Gives the token of whoever has the name. Throws `NobodyThere` or `Timeout`.
Future<std::string> ping(const Route& route, Duration limit) {
  NodeState& node = route.node().state();
  return node.desk().questions.request({.subject = node.subject("alive", route.name())}, limit,
                                       Urgency::background);
}

Task<> require_vacancy(const Route& route) {
  try {
    co_await ping(route, route.node().state().options.server_timeout.length());
  } catch (const NobodyThere&) {
    co_return;
  } catch (const Timeout&) {
    throw Unavailable(
        fmt::format("cannot tell whether the name '{}' is free: NATS is away, or a "
                    "node that has the name does not answer",
                    route.name()));
  }
  throw NameTaken(fmt::format("another actor has the name '{}'", route.name()));
}

void require_local(const Route& route, Id actor) {
  static_cast<void>(route.node().state().desk());
  if (actor && actor.port() - core::here->first_port < shard_count()) return;
  throw Misuse(fmt::format("'{}' needs an actor of the node's own runtime", route.name()));
}

}  // namespace

Route::Route(Node node, Kind kind, std::string name)
    : node_(std::move(node)), kind_(kind), name_(std::move(name)) {
  constexpr std::array spaces{"actor", "group", "topic"};
  subject_ = node_.state().subject(spaces[static_cast<std::size_t>(kind)], name_);
}

void Route::send(std::string_view type, wire::Body body, std::unique_ptr<Question> question) const {
  node_.state().desk().questions.send(*this, type, body, std::move(question));
}

Task<> attach(Route route, Id actor, std::span<const Handler> handlers, Route::Tenure tenure) {
  require_local(route, actor);
  std::optional<Lease> lease;
  if (tenure == Route::Tenure::leased) {
    lease = co_await claim(route.node(), route.name());
  } else if (route.kind() == Route::Kind::actor) {
    co_await require_vacancy(route);
  }
  core::Promise<void> promise;
  Future<> attached = promise.make_future(attaching, forever);
  core::post_call(actor, [route, actor, handlers, lease = std::move(lease),
                          promise = std::move(promise)]() mutable {
    Listener::attach(route, actor, handlers, std::move(lease));
    promise.set_value({});
  });
  co_await attached;
  try {
    co_await route.node().flush();
  } catch (const Error&) {
    detach(route, actor);
    throw;
  }
}

void detach(const Route& route, Id actor) {
  require_local(route, actor);
  core::post_call(actor, [route, actor] { Listener::detach(route, actor); });
}

Task<> wait_for_room(Node node, Duration limit) {
  Outbox& outbox = node.state().desk().outbox;
  if (outbox.backlog_bytes() > node.state().options.send_buffer_bytes / 2) {
    co_await outbox.flush(limit);
  }
}

// Misses are counted rather than timed, so that a watcher that was itself frozen blames nobody.
// After the first answer even "nobody there" is only a miss: the node may be reconnecting.
Task<std::string> wait_until_lost(Route route) {
  const Duration heartbeat = route.node().state().options.heartbeat.length();
  std::optional<std::string> known;
  std::string why;
  for (unsigned misses = 0; misses < missed_heartbeats_allowed;) {
    const Instant next = now() + heartbeat;
    try {
      const std::string token = co_await ping(route, heartbeat);
      if (known && known != token) co_return "another actor has its name now";
      known = token;
      misses = 0;
    } catch (const NobodyThere&) {
      if (!known) co_return "nobody has that name";
      why = "it has stopped, or its node has gone";
      ++misses;
    } catch (const Timeout&) {
      why = route.node().is_connected() ? "its node does not answer" : "this node has lost NATS";
      ++misses;
    }
    if (misses < missed_heartbeats_allowed) co_await sleep_until(next);
  }
  co_return why;
}

}  // namespace troupe::cluster::detail
