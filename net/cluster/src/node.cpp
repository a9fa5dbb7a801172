#include "troupe/cluster/node.hpp"

#include <fmt/format.h>

#include <random>

#include "desk.hpp"
#include "keeper.hpp"
#include "subjects.hpp"
#include "troupe/core/metrics.hpp"

namespace troupe::cluster {
namespace detail {
namespace {

constexpr core::Activity connecting{"", "a connection to NATS"};

std::string random_id() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}", source(), source());
}

Options checked(Options options) {
  require_plain_name("cluster", options.cluster);
  constexpr std::chrono::milliseconds least{100};
  constexpr std::chrono::hours most{1};
  for (const Delay time : {options.lease_time, options.server_timeout}) {
    if (time.length() >= least && time.length() <= most) continue;
    throw Misuse("a cluster's lease_time and server_timeout are from 100 ms to 1 h");
  }
  if (options.heartbeat.length() < least / 10 || options.heartbeat.length() > most) {
    throw Misuse("a cluster's heartbeat is from 10 ms to 1 h");
  }
  return options;
}

void report(const NodeState& node, Metrics& metrics) {
  const Tally& tally = *node.tally;
  metrics.gauge("troupe_cluster_connected", "Connections to NATS that are up.",
                node.uplink->is_connected());
  metrics.counter("troupe_cluster_reconnections_total", "Times that NATS was reached again.",
                  tally.reconnections.load());
  metrics.counter("troupe_cluster_sent_total", "Messages that the NATS server has confirmed.",
                  tally.sent.load());
  for (const auto& [how, loss] : {std::pair{"unsent", &tally.unsent},
                                  {"unconfirmed", &tally.unconfirmed},
                                  {"undeliverable", &tally.undeliverable},
                                  {"rejected", &tally.rejected},
                                  {"dropped", &tally.dropped}}) {
    metrics.counter("troupe_cluster_lost_total", "Messages that did not, or may not, arrive.",
                    loss->count(), {{"how", how}});
  }
}

// Owns a shard's desks, one for each node that it has used.
struct Desks : core::Service {
  void on_phase(core::Phase entered) override {
    if (entered != core::Phase::draining) return;
    for (const auto& desk : all) desk->stop_listening();
  }

  [[nodiscard]] std::optional<std::string> holds_shutdown(Instant) const override {
    for (const auto& desk : all) {
      if (desk->awaits_reply()) return "a reply from NATS";
    }
    return std::nullopt;
  }

  void add_metrics(Metrics& metrics) const override {
    for (const auto& desk : all) {
      if (desk->node.home_port == core::here->port) report(desk->node, metrics);
    }
  }

  std::vector<std::unique_ptr<Desk>> all;
};

}  // namespace

NodeState::NodeState(Options with_options)
    : options(checked(std::move(with_options))),
      id(random_id()),
      uplink(std::make_shared<Uplink>(options, id, tally)),
      desks(shard_count()) {}

Desk& NodeState::desk() {
  const core::Context& context = core::shard_context("a cluster call");
  if (context.first_port != first_port || has_ended.load(std::memory_order_relaxed)) [[unlikely]] {
    throw Misuse("a cluster node works only in the runtime that connected it");
  }
  Desk*& desk = desks[context.port - first_port];
  if (desk == nullptr) [[unlikely]] {
    desk = core::service<Desks>().all.emplace_back(std::make_unique<Desk>(*this)).get();
  }
  return *desk;
}

Desk* NodeState::existing_desk() const {
  const std::uint32_t shard = core::here->port - first_port;
  return core::here->shard != nullptr && shard < desks.size() ? desks[shard] : nullptr;
}

std::string NodeState::subject(std::string_view space, std::string_view name) const {
  return fmt::format("troupe.{}.{}.{}", options.cluster, space, token_of(name));
}

std::string NodeState::unique_token() { return fmt::format("{}-{}", id, ++tokens); }

}  // namespace detail

Task<Node> Node::connect(Options options) {
  troupe::detail::shard_context("Node::connect()");
  const auto state = std::make_shared<detail::NodeState>(std::move(options));
  const detail::Desk* desk = &state->desk();
  troupe::detail::Promise<void> promise;
  Future<> connected = promise.make_future(detail::connecting, forever);
  state->uplink->start(std::move(promise));
  try {
    co_await connected;
  } catch (const Unavailable&) {
    std::erase_if(troupe::detail::service<detail::Desks>().all,
                  [&](const auto& each) { return each.get() == desk; });
    throw;
  }
  Node node{state};
  state->keeper = spawn<detail::Keeper>(node).id();
  co_return node;
}

const std::string& Node::id() const { return state_->id; }

bool Node::is_connected() const { return state_->uplink->is_connected(); }

Counters Node::counters() const {
  const detail::Tally& tally = *state_->tally;
  return {.sent = tally.sent,
          .unsent = tally.unsent.count(),
          .unconfirmed = tally.unconfirmed.count(),
          .undeliverable = tally.undeliverable.count(),
          .rejected = tally.rejected.count(),
          .dropped = tally.dropped.count(),
          .reconnections = tally.reconnections};
}

Future<> Node::flush() const { return state_->desk().outbox.flush(state_->patience()); }

}  // namespace troupe::cluster
