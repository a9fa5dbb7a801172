// One actor asks another, one question at a time, each with a timeout.
#include "stage.hpp"

namespace bench::ask {
namespace {

using troupe::Ref;

struct Next {
  Count after;
};

struct Incrementer : troupe::Actor<Incrementer> {
  Count on(Next next) const { return next.after + 1; }
};

class Asker : public troupe::Actor<Asker> {
 public:
  Asker(Ref<Incrementer> server, Count asks, Ref<Tally> tally)
      : server_(server), asks_(asks), tally_(tally) {}

  troupe::Task<> on(Go) {
    Count sum = 0;
    for (Count i = 0; i < asks_; ++i) sum += co_await server_.ask(Next{i}, std::chrono::seconds(5));
    tally_.send(Done{sum});
  }

 private:
  Ref<Incrementer> server_;
  Count asks_;
  Ref<Tally> tally_;
};

troupe::Task<> app(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  const auto server = troupe::spawn_on<Incrementer>(shard_for(1));
  co_await time_actor(tally, troupe::spawn<Asker>(server, args["count"], tally));
}

const Workload workload{"ask", in_service<app>};

}  // namespace
}  // namespace bench::ask
