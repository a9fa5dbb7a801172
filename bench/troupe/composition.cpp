// The ways of reaching an actor, each beside a plain send.
#include <algorithm>
#include <random>
#include <string>

#include "stage.hpp"

namespace bench::composition {
namespace {

using troupe::Ref;
using troupe::Task;

constexpr Count kMessagesBetweenYields = 500;
constexpr int kTurns = 5;

struct Add {
  Count number;
};
struct AddInCoroutine {
  Count number;
};

// All of them are on one shard, so they can add up in one place. Each also touches its own memory.
class Adder : public troupe::Actor<Adder> {
 public:
  explicit Adder(Count* total) : total_(total) {}
  Adder(const auto& /*key*/, Count* total) : total_(total) {}

  void on(const Add& add) { *total_ += add.number; }
  Task<> on(AddInCoroutine add) {
    *total_ += add.number;
    co_return;
  }

 private:
  Count* total_;
};

template <typename Make>
auto shuffled(Count size, Make make) {
  std::vector<decltype(make(0))> targets;
  for (Count i = 0; i < size; ++i) targets.push_back(make(i));
  std::ranges::shuffle(targets, std::mt19937{1});
  return targets;
}

struct Race {
  explicit Race(Arguments args) : count(args["count"]), actors(args["actors"]) {}

  auto plain_refs() {
    return shuffled(actors, [this](Count) { return troupe::spawn<Adder>(&total); });
  }

  // Calls `send` with each target in turn, until `count` messages have been handled.
  template <typename Targets, typename Send>
  Task<Clock::duration> time(const Targets& targets, Send send) {
    const Count reach = actors / std::ssize(targets);
    const Count batch = std::max<Count>(1, kMessagesBetweenYields / reach);
    const Stopwatch stopwatch;
    auto next = targets.begin();
    total = 0;
    for (Count left = count / reach; left > 0; left -= batch) {
      for (Count i = std::min(left, batch); i > 0; --i) {
        send(*next);
        if (++next == targets.end()) next = targets.begin();
      }
      co_await troupe::yield();
    }
    if (total != count) fail("messages were lost, or count is not a multiple of actors");
    co_return stopwatch.elapsed();
  }

  template <typename Targets, typename Send>
  Task<> against(const std::vector<Ref<Adder>>& refs, const Targets& targets, Send send) {
    std::vector<Clock::duration> plain;
    std::vector<Clock::duration> other;
    for (int turn = 0; turn < kTurns; ++turn) {
      plain.push_back(co_await time(refs, send_plainly));
      other.push_back(co_await time(targets, send));
    }
    report_value(percentile_us(other, 0.5) / percentile_us(plain, 0.5), total);
  }

  static constexpr auto send_plainly = [](const auto& target) { target.send(Add{1}); };

  const Count count;
  const Count actors;
  Count total = 0;
};

Task<> plain(Arguments args) {
  Race race{args};
  const auto refs = race.plain_refs();
  co_await troupe::yield();
  const auto taken = co_await race.time(refs, Race::send_plainly);
  report(taken, race.total);
}

Task<> recipient(Arguments args) {
  Race race{args};
  const auto refs = race.plain_refs();
  const std::vector<troupe::Recipient<Add>> recipients(refs.begin(), refs.end());
  co_await race.against(refs, recipients, Race::send_plainly);
}

Count number_key(Count nth) { return nth; }
std::string text_key(Count nth) { return fmt::format("room-{}", nth); }

template <auto kKeyOf>
Task<> keyed(Arguments args) {
  Race race{args};
  const troupe::Keyed<Adder, decltype(kKeyOf(0))> adders{&race.total};
  // Started in another order than they are used in, as the plain ones are.
  for (Count i = 0; i < race.actors; ++i) co_await adders[kKeyOf(i)].push(Add{0});
  const auto refs = race.plain_refs();
  const auto keys = shuffled(race.actors, kKeyOf);
  co_await race.against(refs, keys, [&](const auto& key) { adders[key].send(Add{1}); });
}

Task<> supervised(Arguments args) {
  Race race{args};
  const auto refs = race.plain_refs();
  const auto workers =
      shuffled(race.actors, [&](Count) { return troupe::supervise<Adder>({}, &race.total); });
  co_await race.against(refs, workers, Race::send_plainly);
}

Task<> coroutine(Arguments args) {
  Race race{args};
  const auto refs = race.plain_refs();
  co_await race.against(refs, refs, [](Ref<Adder> ref) { ref.send(AddInCoroutine{1}); });
}

// Here the plain sends go in the order of spawning, as a topic's deliveries do.
Task<> topic(Arguments args) {
  Race race{args};
  auto refs = race.plain_refs();
  std::ranges::sort(refs);
  const std::vector<troupe::Topic<Add>> topics(1);
  for (const auto ref : refs) co_await topics[0].subscribe(ref);
  co_await race.against(refs, topics, [](const auto& each) { each.publish(Add{1}); });
}

class Fragile : public troupe::Actor<Fragile> {
 public:
  explicit Fragile(Count* lives) { ++*lives; }
  static void on(Go) { throw std::runtime_error("broken"); }
  static void on(Done) {}
};

Task<> restart(Arguments args) {
  using std::chrono::seconds;
  troupe::log::set_level(troupe::log::Level::off);
  Count lives = 0;
  const auto fragile = troupe::supervise<Fragile>(
      {.max_restarts = ~0U, .within = seconds{1}, .backoff = seconds{0}}, &lives);
  const Stopwatch stopwatch;
  for (Count left = args["count"]; left > 0; --left) co_await fragile.push(Go{});
  co_await fragile.ask(Done{}, kPatience);
  stopwatch.report(lives - 1);
}

const Workload plain_workload{"plain_send", in_service<plain>};
const Workload recipient_workload{"recipient_send", in_service<recipient>};
const Workload keyed_workload{"keyed_send", in_service<keyed<number_key>>};
const Workload keyed_text_workload{"keyed_text_send", in_service<keyed<text_key>>};
const Workload supervised_workload{"supervised_send", in_service<supervised>};
const Workload coroutine_workload{"coroutine_handler", in_service<coroutine>};
const Workload topic_workload{"topic_delivery", in_service<topic>};
const Workload restart_workload{"restart", in_service<restart>};

}  // namespace
}  // namespace bench::composition
