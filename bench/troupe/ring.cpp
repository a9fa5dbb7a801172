// A token goes round a ring of actors, and adds up their numbers.
#include "stage.hpp"

namespace bench::ring {
namespace {

using troupe::Ref;

class Node;

struct Link {
  Ref<Node> next;
};
struct Token {
  Count hops_left;
  Count sum;
};

class Node : public troupe::Actor<Node> {
 public:
  Node(Count number, Count hops, Ref<Tally> tally) : number_(number), hops_(hops), tally_(tally) {}

  void on(Link link) { next_ = link.next; }
  void on(Go) { on(Token{hops_, 0}); }
  void on(Token token) {
    if (token.hops_left == 0) return tally_.send(Done{token.sum});
    next_.send(Token{token.hops_left - 1, token.sum + number_});
  }

 private:
  Ref<Node> next_;
  Count number_;
  Count hops_;
  Ref<Tally> tally_;
};

troupe::Task<> app(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  std::vector<Ref<Node>> nodes(args["actors"]);
  for (Count i = 0; i < std::ssize(nodes); ++i) {
    nodes[i] = troupe::spawn_on<Node>(shard_for(i), i, args["count"], tally);
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    co_await nodes[i].ask(Link{nodes[(i + 1) % nodes.size()]});
  }
  co_await time_actor(tally, nodes.front());
}

const Workload workload{"ring", in_service<app>};
const Workload under_simulation{"simulated_ring", simulated<app>};

}  // namespace
}  // namespace bench::ring
