// Ways of reaching actors other than one send after another.
#include <thread>

#include "stage.hpp"

namespace bench::patterns {
namespace {

using troupe::Ref;
using troupe::Task;

struct Answerer : troupe::Actor<Answerer> {
  static Count on(Go) { return 1; }
};

Task<> ask_in_batches(Arguments args) {
  const auto answerer = troupe::spawn_on<Answerer>(shard_for(1));
  std::vector<troupe::Future<Count>> answers(args["batch"]);
  const Count count = args["count"];
  const Stopwatch stopwatch;
  Count sum = 0;
  while (sum < count) {
    for (auto& answer : answers) answer = answerer.ask(Go{});
    for (auto& answer : answers) sum += co_await answer;
  }
  stopwatch.report(sum);
}

struct Mayfly : troupe::Actor<Mayfly> {
  explicit Mayfly(Ref<Tally> tally) {
    tally.send(Done{1});
    stop();
  }
};

Task<> spawn_elsewhere(Arguments args) {
  constexpr Count kBatch = 1000;
  const auto tally = troupe::spawn<Tally>();
  const Count count = args["count"];
  const Stopwatch stopwatch;
  Count sum = 0;
  while (sum < count) {
    for (Count i = 0; i < kBatch; ++i) troupe::spawn_on<Mayfly>(shard_for(1), tally);
    sum = co_await tally.ask(Tally::SumOf{kBatch}, kPatience);
  }
  stopwatch.report(sum);
}

Task<> send_from_a_thread(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  const Count count = args["count"];
  const Stopwatch stopwatch;
  const std::jthread sender{[=] {
    for (Count i = 0; i < count; ++i) tally.send(Done{1});
  }};
  stopwatch.report(co_await tally.ask(Tally::SumOf{count}, kPatience));
}

struct Pusher : troupe::Actor<Pusher> {
  Pusher(Ref<Tally> to, Count pushes) : tally(to), left(pushes) {}
  Task<> on(Go) {
    for (; left > 0; --left) co_await tally.push(Done{1});
  }

  Ref<Tally> tally;
  Count left;
};

Task<> many_to_one(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  const Stopwatch stopwatch;
  for (Count i = 0; i < args["actors"]; ++i) {
    troupe::spawn_on<Pusher>(shard_for(i), tally, args["count"] / args["actors"]).send(Go{});
  }
  stopwatch.report(co_await tally.ask(Tally::SumOf{args["count"]}, kPatience));
}

struct Listener : troupe::Actor<Listener> {
  Listener(Ref<Tally> to, Count expected) : tally(to), count(expected) {}
  void on(Go) {
    if (++heard == count) tally.send(Done{heard});
  }

  Ref<Tally> tally;
  Count count;
  Count heard = 0;
};

Task<> one_to_many(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  std::vector<Ref<Listener>> listeners(args["actors"]);
  const Count each = args["count"] / std::ssize(listeners);
  for (auto& listener : listeners)
    listener = troupe::spawn_on<Listener>(troupe::any_shard, tally, each);
  const Stopwatch stopwatch;
  for (Count round = 0; round < each; ++round) {
    for (const auto listener : listeners) co_await listener.push(Go{});
  }
  stopwatch.report(co_await tally.ask(Tally::SumOf{std::ssize(listeners)}, kPatience));
}

const Workload asks{"ask_batches", in_service<ask_in_batches>};
const Workload spawns{"spawn_elsewhere", in_service<spawn_elsewhere>};
const Workload foreign{"foreign_sends", in_service<send_from_a_thread>};
const Workload fan_in{"many_to_one", in_service<many_to_one>};
const Workload fan_out{"one_to_many", in_service<one_to_many>};

}  // namespace
}  // namespace bench::patterns
