// The metrics that every runtime has.

#include <algorithm>
#include <map>

#include "ask_shards.hpp"
#include "company.hpp"
#include "troupe/core/shard/watchdog.hpp"
#include "troupe/core/timeout.hpp"
#include "troupe/observe.hpp"

namespace troupe {
namespace detail {
namespace {

void add_actor_metrics(Metrics& into) {
  const Company& company = this_company();
  std::map<const ActorType*, std::size_t> by_type;
  std::size_t queued = 0;
  std::size_t deepest = 0;
  std::size_t overloaded = 0;
  company.for_each_actor([&](const Cell& cell) {
    if (is_app(cell)) return;
    if (cell.type != nullptr) ++by_type[cell.type];
    queued += waiting_messages(cell);
    deepest = std::max(deepest, waiting_messages(cell));
    if (is_overloaded(cell)) ++overloaded;
  });
  for (const auto& [type, count] : by_type) {
    into.gauge("troupe_actors", "Live actors.", count, {{"type", std::string{type->name}}});
  }
  into.gauge("troupe_queued_messages", "Messages that wait for suspended or stashing actors.",
             queued);
  into.gauge("troupe_deepest_queue_messages", "The most messages that wait for one actor.",
             deepest);
  into.gauge("troupe_overloaded_actors", "Actors that are far behind, or send to one that is.",
             overloaded);
  into.counter("troupe_failures_total", "Actors that have failed.", company.failures);
  into.counter("troupe_restarts_total", "Failures that led to a restart.", company.restarts);
}

Metrics measure_this_shard(Instant asked_at) {
  Shard& shard = *here->shard;
  Metrics into;
  into.gauge("troupe_loop_lag_seconds", "How long the request for these numbers waited its turn.",
             std::chrono::duration<double>{now() - asked_at}.count());
  into.counter("troupe_messages_total", "Messages, replies and events run.",
               shard.counters.records);
  into.counter("troupe_dead_letters_total", "Messages whose actor had gone.",
               shard.counters.dead_letters);
  into.counter("troupe_turns_total", "Turns of the loop.", shard.counters.turns);
  into.counter("troupe_sleeps_total", "Times the shard went to sleep.", shard.counters.sleeps);
  into.counter("troupe_blocks_sent_total", "Blocks of messages sent to other shards.",
               shard.counters.blocks_sent);
  into.gauge("troupe_backlog_bytes", "Messages sent from this shard that have yet to be run.",
             shard.router().backlog_bytes());
  into.gauge("troupe_timers", "Timers, sleeps and timeouts that are set.", here->alarms->size());
  into.gauge("troupe_pool_jobs", "Jobs that wait for the pool or run on it.",
             shard.jobs().in_flight());
  add_actor_metrics(into);
  for (const auto& service : shard.services()) service->add_metrics(into);
  return into;
}

}  // namespace
}  // namespace detail

Task<Metrics> metrics(Delay limit) {
  const Instant start = now();
  auto answers =
      detail::ask_shards("metrics()", [start] { return detail::measure_this_shard(start); });
  const detail::Watchdog* watchdog = detail::here->shard->watchdog;
  Metrics all;
  for (unsigned shard = 0; shard < answers.size(); ++shard) {
    Metrics own;
    bool is_up = true;
    try {
      own = co_await timeout_at(saturating_add(start, limit.length()), std::move(answers[shard]));
    } catch (const Timeout&) {
      is_up = false;
    }
    own.gauge("troupe_shard_up", "Whether the shard answered in time.", is_up);
    own.counter("troupe_stalls_total", "Times the shard was reported as stuck.",
                watchdog != nullptr ? watchdog->stalls(shard) : 0);
    all.merge(own, {{"shard", std::to_string(shard)}});
  }
  co_return all;
}

}  // namespace troupe
