// A simulation's beginning and end. Its turns are in scheduling.cpp.

#include "simulation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "troupe/actors/stage/stage.hpp"
#include "troupe/observe.hpp"
#include "troupe/sim/simulate.hpp"
#include "virtual_parts.hpp"

namespace troupe::detail {
namespace {

constinit thread_local Simulation* running_simulation = nullptr;

Options runtime_options_of(const sim::Options& options) {
  if (options.shards == 0) {
    throw Misuse("a simulation needs a number of shards, so that it is the same on any machine");
  }
  return resolved({.shards = options.shards,
                   .pool_threads = options.pool_threads,
                   .shutdown_timeout = options.shutdown_timeout,
                   .mailbox_limit = options.mailbox_limit});
}

std::string describe_waiter(const ActorInfo& actor) {
  if (actor.type != "the app") return to_string(actor);
  return fmt::format("the app waits for {}", fmt::join(actor.tasks, ", and for "));
}

double seconds_in(Duration length) { return std::chrono::duration<double>{length}.count(); }

}  // namespace

void simulate_to_end(const sim::Options& options, Task<> app) {
  if (here->shard != nullptr || running_simulation != nullptr) {
    throw Misuse("simulate() would block a shard; call it from main or from a test");
  }
  Simulation{options}.run(std::move(app));
}

Simulation::Simulation(const sim::Options& options)
    : timeline(Random{options.seed}(), options.trace),
      network(timeline, options),
      options_(options),
      former_random_(random_source()) {
  const Options runtime = runtime_options_of(options);
  system_.emplace(runtime, make_virtual_exchange(timeline, options.shards),
                  make_virtual_pool(timeline, options));
  system_->on_unwatched_failure = [this](std::exception_ptr failure) {
    timeline.note("an actor failed, unwatched: {}", describe(failure));
    if (!unwatched_failure_) unwatched_failure_ = std::move(failure);
  };
  for (unsigned index = 0; index < options.shards; ++index) {
    auto driver = std::make_unique<MemoryDriver>(network);
    // Each seed has its own quick and slow shards, which reaches orders that even odds would not.
    Player player{.driver = driver.get(),
                  .longest_turn = Duration{128 << timeline.random.below(6)},
                  .largest_batch = std::size_t{1} << timeline.random.below(7)};
    player.shard = system_->make_shard(index, timeline, std::move(driver));
    if (options.trace != nullptr) player.shard->router().observe(this);
    players_.push_back(std::move(player));
  }
  random_source() = Random{~options.seed};
  running_simulation = this;
}

Simulation::~Simulation() {
  for (Player& player : players_) player.shard.reset();
  quiet_waiters_.clear();
  system_.reset();
  running_simulation = nullptr;
  random_source() = former_random_;
}

Simulation& Simulation::current(const char* call) {
  if (running_simulation == nullptr) {
    throw Misuse(fmt::format("{} works only under troupe::simulate", call));
  }
  return *running_simulation;
}

void Simulation::run(Task<> app) {
  run_app(std::move(app));
  shut_down();
  if (unwatched_failure_ && options_.rethrows_unwatched_failures) {
    std::rethrow_exception(unwatched_failure_);
  }
  if (error_) std::rethrow_exception(error_);
}

void Simulation::run_app(Task<> app) {
  system_->launch(std::move(app), [this](std::exception_ptr error) {
    has_app_ended_ = true;
    if (!error_) error_ = std::move(error);
  });
  const Instant limit{options_.time_limit.length()};
  while (!has_app_ended_ && !error_) {
    if (turns_ >= options_.turn_limit) {
      give_up(fmt::format("the app has not ended within the turn_limit of {}", turns_));
    } else if (!advance(limit)) {
      const bool is_over =
          std::min(next_player()->next_turn, timeline.next_event()) == Instant::max();
      give_up(is_over ? "nothing more can happen" : "the app has not ended within the time_limit");
    }
  }
}

void Simulation::give_up(std::string_view why) {
  constexpr std::size_t max_listed = 50;
  std::string report =
      fmt::format("after {:g} s, {}", seconds_in(timeline.time() - Instant{}), why);
  std::size_t waiting = 0;
  for (const Player& player : players_) {
    const Entered entered{&player.shard->context()};
    for (const ActorInfo& actor : actors_of_this_shard(true)) {
      if (actor.handling.empty() && actor.tasks.empty() && actor.queued == 0) continue;
      if (++waiting <= max_listed) report += "\n  " + describe_waiter(actor);
    }
  }
  if (waiting > max_listed) report += fmt::format("\n  and {} more", waiting - max_listed);
  error_ = std::make_exception_ptr(sim::NoProgress(report));
}

void Simulation::shut_down() {
  timeline.note("shutdown begins");
  Shutdown& shutdown = system_->group().shutdown();
  const Duration timeout = options_.shutdown_timeout.length();
  shutdown.begin(timeline.after(timeout));
  const Instant deadline = shutdown.deadline();
  const auto is_done = [](const Player& player) { return player.shard->phase() == Phase::done; };
  // A run that has already failed is not given long.
  const std::uint64_t turn_limit = error_ ? 100'000 : options_.turn_limit;
  for (turns_ = 0; !std::ranges::all_of(players_, is_done);) {
    if (turns_ < turn_limit && advance(deadline)) continue;
    std::string holders;
    for (unsigned index = 0; const std::string& holder : shutdown.give_up()) {
      if (!holder.empty()) {
        holders += fmt::format("{}{} on shard {}", holders.empty() ? "" : "; ", holder, index);
      }
      ++index;
    }
    if (error_) return;
    error_ = std::make_exception_ptr(ShutdownTimeout(
        fmt::format("shutdown gave up after {:g} s, held up by {}", seconds_in(timeout),
                    holders.empty() ? "work that keeps making more work" : holders)));
    return;
  }
}

void Simulation::on_record(const Record& record) {
  if (record.type->kind == RecordKind::control) return;
  const Id id = record.target;
  // Timers and the like do not know the type of their actor.
  Activity activity = record.type->activity;
  const Cell* cell = find_actor(id);
  if (cell != nullptr && cell->type != nullptr) activity.actor = cell->type->name;
  timeline.trace->add_message(timeline.time(), activity, id);
}

}  // namespace troupe::detail
