// The counter example in CAF. The `compile` row compiles it; it is not part of any program.
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/stateful_actor.hpp>
#include <cstdio>

struct Total {
  int value = 0;
};

caf::behavior counter(caf::stateful_actor<Total>* self) {
  return {[=](caf::add_atom, int n) { self->state.value += n; },
          [=](caf::get_atom) { return self->state.value; }};
}

int main() {
  caf::actor_system_config config;
  caf::actor_system system(config);
  caf::scoped_actor self(system);
  const caf::actor actor = system.spawn(counter);
  self->send(actor, caf::add_atom::value, 2);
  self->request(actor, std::chrono::seconds(5), caf::get_atom::value)
      .receive([](int total) { std::printf("%d\n", total); }, [](const caf::error&) {});
}
