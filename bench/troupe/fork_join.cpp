// Workers are spawned for one message each.
#include "waves.hpp"

namespace bench::fork_join {
namespace {

using troupe::Ref;

struct Forker : Waves<Forker> {
  using Waves::Waves;
  void begin(Count number);
};

struct Job {
  Ref<Forker> from;
  Count number;
};

struct Worker : troupe::Actor<Worker> {
  void on(Job job) {
    job.from.send(Done{job.number});
    stop();
  }
};

void Forker::begin(Count number) { troupe::spawn<Worker>().send(Job{self(), number}); }

const Workload workload{"fork_join", in_service<Forker::app>};

}  // namespace
}  // namespace bench::fork_join
