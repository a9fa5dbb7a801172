#include "savina.hpp"

#include "system.hpp"

namespace bench::savina {
namespace {

using caf::actor;
using caf::behavior;
using Meet = caf::atom_constant<caf::atom("meet")>;
using Change = caf::atom_constant<caf::atom("change")>;
using Closed = caf::atom_constant<caf::atom("closed")>;
using Hungry = caf::atom_constant<caf::atom("hungry")>;
using Finished = caf::atom_constant<caf::atom("finished")>;

actor sender_of(Self* self) { return caf::actor_cast<actor>(self->current_sender()); }

// Calls `start` with each of 1..count, and waits for each batch's answers before the next.
behavior in_waves(Self* self, Arguments args, const actor& main, auto start) {
  return {[=, batch = args["batch"], number = Count{0}](Go) mutable {
            for (Count i = 0; i < batch; ++i) start(++number);
          },
          [=, batch = args["batch"], count = args["count"], answers = Count{0}, sum = Count{0}](
              Done, Count number) mutable {
            sum += number;
            if (++answers == count) return self->send(main, Done::value, sum);
            if (answers % batch == 0) self->send(self, Go::value);
          }};
}

void time_actor(Arguments args, behavior (*root)(Self*, const Arguments*, const actor&)) {
  System system(args);
  system.time({system.spawn(root, &std::as_const(args), system.main())});
}

behavior worker(Self* self) {
  return {[=](Count number) {
    self->quit();
    return caf::make_result(Done::value, number);
  }};
}

behavior forker(Self* self, const Arguments* args, const actor& main) {
  return in_waves(self, *args, main,
                  [=](Count number) { self->send(self->spawn<caf::lazy_init>(worker), number); });
}

struct Creature {
  Count colour = 0;
  Count meetings = 0;
};

behavior creature(caf::stateful_actor<Creature>* self, Count colour, const actor& mall,
                  const actor& main) {
  const auto change = [=](Change, Count mixed) {
    self->state = {mixed, self->state.meetings + 1};
    self->send(mall, Meet::value, mixed);
  };
  self->state.colour = colour;
  return {[=](Go) { self->send(mall, Meet::value, colour); },
          [=](Meet, Count theirs) {
            const Count mixed = mix_colours(self->state.colour, theirs);
            self->send(sender_of(self), Change::value, mixed);
            change(Change::value, mixed);
          },
          change, [=](Closed) { self->send(main, Done::value, self->state.meetings); }};
}

behavior mall(Self* self, Count left) {
  return {[=, waiting = actor()](Meet, Count colour) mutable {
    if (left == 0) return self->send(sender_of(self), Closed::value);
    if (!waiting) {
      waiting = sender_of(self);
      return;
    }
    --left;
    self->delegate(std::exchange(waiting, nullptr), Meet::value, colour);
  }};
}

void run_chameneos(Arguments args) {
  System system(args);
  const actor meeting_place = system.spawn(mall, args["count"]);
  std::vector<actor> creatures(args["actors"]);
  for (Count i = 0; actor & each : creatures) {
    each = system.spawn(creature, i++ % 3, meeting_place, system.main());
  }
  system.time(creatures);
}

struct Table {
  Count taken = 0;
};

behavior waiter(caf::stateful_actor<Table>* self) {
  return {[=](Hungry, Count forks) {
            const bool free = (self->state.taken & forks) == 0;
            if (free) self->state.taken |= forks;
            return free;
          },
          [=](Finished, Count forks) { self->state.taken ^= forks; }};
}

behavior philosopher(Self* self, const actor& table, Count forks, Count meals, const actor& main) {
  return {[=](Go) { self->send(table, Hungry::value, forks); },
          [=, eaten = Count{0}](bool granted) mutable {
            if (granted) self->send(table, Finished::value, forks);
            if (granted && ++eaten == meals) return self->send(main, Done::value, eaten);
            self->send(table, Hungry::value, forks);
          }};
}

void run_philosophers(Arguments args) {
  System system(args);
  const Count seats = args["actors"];
  const actor table = system.spawn(waiter);
  std::vector<actor> guests(seats);
  for (Count seat = 0; seat < seats; ++seat) {
    guests[seat] = system.spawn(philosopher, table, forks_of(seat, seats), args["count"] / seats,
                                system.main());
  }
  system.time(guests);
}

struct Account {
  Count balance = 0;
};

behavior account(caf::stateful_actor<Account>* self, const actor& teller) {
  return {[=](const actor& payee, Count amount) {
            self->state.balance -= amount;
            self->request(payee, caf::infinite, amount).await([=](Count received) {
              self->send(teller, Done::value, received);
            });
          },
          [=](Count amount) {
            self->state.balance += amount;
            return amount;
          }};
}

behavior teller(Self* self, const Arguments* args, const actor& main) {
  std::vector<actor> accounts((*args)["actors"]);
  for (actor& each : accounts) each = self->spawn(account, actor(self));
  return in_waves(self, *args, main, [=, random = Random(1)](Count amount) mutable {
    const auto [payer, payee] = pick_accounts(random, std::ssize(accounts));
    self->send(accounts[payer], accounts[payee], amount);
  });
}

behavior producer(Self* self, const actor& buffer, Count item) {
  return {[=](Go) mutable {
    if (item > 0) self->send(buffer, item--);
  }};
}

behavior consumer() {
  return {[](Count item) { return caf::make_result(Done::value, item); }};
}

behavior buffer(Self* self, const Arguments* args, const actor& main) {
  const auto state = std::make_shared<BoundedBuffer<actor, actor>>(*args);
  const auto give = [=](const actor& to, Count item) { self->send(to, item); };
  const auto resume = [=](const actor& to) { self->send(to, Go::value); };
  const Count pairs = (*args)["actors"];
  Count left = (*args)["count"];
  return {[=](Go) {
            for (Count i = 0; i < pairs; ++i) {
              state->take(self->spawn(consumer), give, resume);
              resume(self->spawn(producer, actor(self), left / pairs));
            }
          },
          [=](Count item) { state->put(sender_of(self), item, give, resume); },
          [=, sum = Count{0}](Done, Count item) mutable {
            sum += item;
            if (--left == 0) self->send(main, Done::value, sum);
            state->take(sender_of(self), give, resume);
          }};
}

const Workload fork_join{"fork_join", [](Arguments args) { time_actor(args, forker); }};
const Workload chameneos{"chameneos", run_chameneos};
const Workload philosophers{"philosophers", run_philosophers};
const Workload banking{"banking", [](Arguments args) { time_actor(args, teller); }};
const Workload bounded_buffer{"bounded_buffer", [](Arguments args) { time_actor(args, buffer); }};

}  // namespace
}  // namespace bench::savina
