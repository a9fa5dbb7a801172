// The Messages rows, with dynamically typed actors that keep their state in their behaviour.
#include "system.hpp"

namespace bench::messages {
namespace {

using caf::actor;
using caf::behavior;
using Ping = caf::atom_constant<caf::atom("ping")>;
using Pong = caf::atom_constant<caf::atom("pong")>;

behavior incrementer() {
  return {[](Count number) { return number + 1; }};
}

behavior pinger(Self* self, const actor& ponger, Count count, const actor& main) {
  return {[=](Go) { self->send(ponger, Count{0}); },
          [=](Count trips) {
            if (trips < count) return self->send(ponger, trips);
            self->send(main, Done::value, trips);
          }};
}

actor spawn_pair(System& system, Arguments args) {
  return system.spawn(pinger, system.spawn(incrementer), args["count"], system.main());
}

void run_pingpong(Arguments args) {
  System system(args);
  system.time({spawn_pair(system, args)});
}

void run_idle_cpu(Arguments args) {
  System system(args);
  system.send(spawn_pair(system, args), Go::value);
  const Count trips = system.sum_of(1);
  report_value(idle_cpu_percent(std::chrono::milliseconds(args["milliseconds"])), trips);
}

behavior ring_node(Self* self, Count index, const std::vector<actor>* ring, Count count,
                   const actor& main) {
  return {[=](Go) { self->send(self, count, Count{0}); },
          [=](Count left, Count sum) {
            if (left == 0) return self->send(main, Done::value, sum);
            self->send((*ring)[index + 1], left - 1, sum + index);
          }};
}

void run_ring(Arguments args) {
  System system(args);
  std::vector<actor> ring;
  ring.reserve(args["actors"] + 1);
  for (Count i = 0; i < args["actors"]; ++i) {
    ring.push_back(system.spawn(ring_node, i, &ring, args["count"], system.main()));
  }
  ring.push_back(ring.front());
  system.time({ring.front()});
}

// Adds up so many numbers for `parent`, and ends.
behavior adder(Self* self, Count left, const actor& parent) {
  return {[=, sum = Count{0}](Done, Count number) mutable {
    sum += number;
    if (--left > 0) return;
    self->send(parent, Done::value, sum);
    self->quit();
  }};
}

behavior producer(Self* self, const actor& consumer, Count count, Count batch) {
  return {[=, item = Count{0}](Go) mutable {
    for (Count i = 0; i < batch; ++i) self->anon_send(consumer, Done::value, item++);
    if (item < count) self->send(self, Go::value);
  }};
}

void run_stream(Arguments args) {
  System system(args);
  const actor consumer = system.spawn(adder, args["count"], system.main());
  system.time({system.spawn(producer, consumer, args["count"], args["batch"])});
}

behavior crowd_member(Self* self, Count seed, const std::vector<actor>* crowd, Count pings,
                      const actor& main) {
  return {[=](Go) { self->send(self, Pong::value); }, [](Ping) { return Pong::value; },
          [=, random = Random(seed), sent = Count{0}](Pong) mutable {
            if (sent++ == pings) return self->send(main, Done::value, 2 * pings);
            self->send((*crowd)[random.below(std::ssize(*crowd))], Ping::value);
          }};
}

void run_big(Arguments args) {
  System system(args);
  const Count pings = args["count"] / (2 * args["actors"]);
  std::vector<actor> crowd;
  crowd.reserve(args["actors"]);
  for (Count i = 0; i < args["actors"]; ++i) {
    crowd.push_back(system.spawn(crowd_member, i, &crowd, pings, system.main()));
  }
  system.time(crowd);
}

struct Asker {
  void ask(Count number, Count sum) const {
    if (number == count) return self->send(main, Done::value, sum);
    self->request(server, std::chrono::seconds(5), number).then([this, sum](Count next) {
      ask(next, sum + next);
    });
  }

  Self* self;
  actor server;
  Count count;
  actor main;
};

behavior asker(Self* self, const actor& server, Count count, const actor& main) {
  return {[state = Asker{self, server, count, main}](Go) { state.ask(0, 0); }};
}

void run_ask(Arguments args) {
  System system(args);
  system.time({system.spawn(asker, system.spawn(incrementer), args["count"], system.main())});
}

behavior subtree(Self* self, const actor& parent, Count first, Count leaves) {
  if (leaves == 1) {
    self->send(parent, Done::value, first);
    return {};
  }
  for (Count child = 0; child < 10; ++child) {
    self->spawn(subtree, actor(self), first + child * leaves / 10, leaves / 10);
  }
  return adder(self, 10, parent);
}

void run_skynet(Arguments args) {
  System system(args);
  const Stopwatch stopwatch;
  system.spawn(subtree, system.main(), Count{0}, args["leaves"]);
  stopwatch.report(system.sum_of(1));
}

// Fills `actors` one at a time, and has each answer once.
behavior breeder(Self* self, std::vector<actor>* actors, const actor& main) {
  return {[=](Go) { self->send(self, Count{0}); },
          [=](Count alive) {
            if (alive == std::ssize(*actors)) return self->send(main, Done::value, alive);
            (*actors)[alive] = self->spawn<caf::lazy_init>(incrementer);
            self->send((*actors)[alive], alive);
          }};
}

void run_idle_actor(Arguments args) {
  std::vector<actor> actors(args["count"]);
  System system(args);
  const Count before = heap_bytes();
  system.send(system.spawn(breeder, &actors, system.main()), Go::value);
  const Count alive = system.sum_of(1);
  report_value(static_cast<double>(heap_bytes() - before) / static_cast<double>(alive), alive);
}

const Workload pingpong{"pingpong", run_pingpong};
const Workload idle_cpu{"idle_cpu", run_idle_cpu};
const Workload ring{"ring", run_ring};
const Workload stream{"stream", run_stream};
const Workload big{"big", run_big};
const Workload ask{"ask", run_ask};
const Workload skynet{"skynet", run_skynet};
const Workload idle_actor{"idle_actor", run_idle_actor};
const Workload compile{"compile",
                       [](Arguments) { report_compile_time("bench/caf/counter.cc", ""); }};

}  // namespace
}  // namespace bench::messages
