// What Troupe costs before it does anything: memory for each actor, and time to compile.
#include "stage.hpp"

namespace bench::footprint {
namespace {

using troupe::Ref;

struct Idler : troupe::Actor<Idler> {
  Count on(Go) const { return 1; }
};

troupe::Task<> spawn_idlers(Arguments args) {
  std::vector<Ref<Idler>> idlers(args["count"]);
  const Count before = heap_bytes();
  Count alive = 0;
  for (Ref<Idler>& idler : idlers) {
    idler = troupe::spawn<Idler>();
    alive += co_await idler.ask(Go{});
  }
  report_value(static_cast<double>(heap_bytes() - before) / static_cast<double>(alive), alive);
}

void compile_counter(Arguments) {
  report_compile_time("samples/counter.cpp", "-Itimers/include -Icore/include -Iactors/include");
}

const Workload idle_actor{"idle_actor", in_service<spawn_idlers>};
const Workload compile{"compile", compile_counter};

}  // namespace
}  // namespace bench::footprint
