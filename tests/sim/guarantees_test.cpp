// Random programs, checked against the guarantees.

#include <algorithm>
#include <cstdlib>

#include "programs/player.hpp"
#include "runtime_aids.hpp"
#include "troupe/observe.hpp"
#include "troupe/sim/gtest.hpp"

namespace {
namespace guarantees_test {

using namespace std::chrono_literals;
using namespace troupe;
using programs::Play;
using testing::HasSubstr;

bool is_at_rest(const ActorInfo& actor) {
  return actor.state == ActorState::idle && actor.queued == 0 && actor.tasks.empty() &&
         !actor.is_overloaded;
}

// Half of the programs are shut down in full swing. The others must come to rest by themselves.
Task<> perform(Play& play, Random& random) {
  play.keyed.emplace(&play);
  // On its own shard, no player can start before the cast has a member.
  const programs::Name first = ++play.last_name;
  play.add({first, spawn<programs::Player>(first, &play)});
  for (auto left = random.below(8); left > 0; --left) programs::Player::add_to(play, random, false);
  const programs::Life director = -1;
  for (int number = 1; number <= 6; ++number) {
    const Play::Role role = play.pick(random);
    role.ref.send(programs::Cue{{0, director, number, play.ledger.on_sent(director, role.name)},
                                4,
                                programs::Tracer{play.ledger.values}});
  }
  if (random.chance(0.5)) {
    co_await sleep(random.between(0s, 4us * (1 << random.below(11))));
    co_return;
  }
  const Instant deadline = now() + aids::patience;
  for (Duration pause = 1ms;; pause += pause / 2) {
    co_await sleep(pause);
    const std::vector<ActorInfo> actors = co_await list_actors(aids::patience);
    const auto restless = std::ranges::find_if_not(actors, is_at_rest);
    if (restless == actors.end()) co_return;
    if (now() > deadline) throw std::runtime_error("never at rest: " + to_string(*restless));
  }
}

template <class Run>
void check_program(std::uint64_t seed, Run run_with) {
  const aids::CapturedLog log;
  Random random{seed};
  Play play{Random{random()}};
  const Options options{.shards = 1 + static_cast<unsigned>(random.below(4)),
                        .shutdown_timeout = aids::patience,
                        .mailbox_limit = play.mailbox_limit};
  run_with(options, [&] { return perform(play, random); });
  play.keyed.reset();
  play.ledger.audit();
}

void simulate_program(sim::Options simulated) {
  check_program(simulated.seed, [&](const Options& options, auto app) {
    simulated.shards = options.shards;
    simulated.shutdown_timeout = options.shutdown_timeout;
    simulated.mailbox_limit = options.mailbox_limit;
    simulated.rethrows_unwatched_failures = false;
    simulate(simulated, app);
  });
}

TEST(Guarantees, HoldInSimulation) { sim::for_each_seed(200, {}, simulate_program); }

TEST(Guarantees, ASeedReplaysExactly) {
  sim::for_each_seed(20, {}, [](sim::Options options) {
    simulate_program(options);
    const std::uint64_t first = std::exchange(*options.trace, sim::Trace{}).fingerprint();
    simulate_program(options);
    EXPECT_EQ(options.trace->fingerprint(), first);
  });
}

// In this style the child is a fresh start of the program, with other addresses and no history.
TEST(Guarantees, ASeedReplaysInAnotherProcess) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  sim::Trace trace;
  for (std::uint64_t seed = 0; seed < 10; ++seed) simulate_program({.seed = seed, .trace = &trace});
  const std::string fingerprint = fmt::format("<{}>", trace.fingerprint());
  EXPECT_EXIT(
      {
        fmt::print(stderr, "{}", fingerprint);
        std::_Exit(0);
      },
      testing::ExitedWithCode(0), HasSubstr(fingerprint));
}

// Here the seed decides the program, but not how its threads interleave.
TEST(Guarantees, HoldOnRealThreads) {
  sim::for_each_seed(20, {}, [](const sim::Options& seeded) {
    check_program(seeded.seed, [](const Options& options, auto app) { run(options, app); });
  });
}

}  // namespace guarantees_test
}  // namespace
