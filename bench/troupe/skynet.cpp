// Each actor spawns ten more, down to the leaves, whose numbers are added up on the way back.
#include "stage.hpp"

namespace bench::skynet {
namespace {

using troupe::Ref;

class Subtree : public troupe::Actor<Subtree> {
 public:
  // The root has no parent, and answers to the tally.
  Subtree(Ref<Tally> tally, Ref<Subtree> parent, Count first, Count leaves)
      : tally_(tally), parent_(parent) {
    if (leaves == 1) {
      finish(first);
      return;
    }
    for (Count child = 0; child < kChildren; ++child) {
      troupe::spawn<Subtree>(tally, self(), first + child * (leaves / kChildren),
                             leaves / kChildren);
    }
  }

  void on(Done done) {
    sum_ += done.number;
    if (++answers_ == kChildren) finish(sum_);
  }

 private:
  static constexpr Count kChildren = 10;

  void finish(Count sum) {
    if (parent_ == Ref<Subtree>{}) {
      tally_.send(Done{sum});
    } else {
      parent_.send(Done{sum});
    }
    stop();
  }

  Ref<Tally> tally_;
  Ref<Subtree> parent_;
  Count sum_ = 0;
  Count answers_ = 0;
};

troupe::Task<> app(Arguments args) {
  const Ref<Tally> tally = troupe::spawn<Tally>();
  const Stopwatch stopwatch;
  troupe::spawn<Subtree>(tally, Ref<Subtree>{}, 0, args["leaves"]);
  stopwatch.report(co_await tally.ask(Tally::SumOf{1}, kPatience));
}

const Workload workload{"skynet", in_service<app>};

}  // namespace
}  // namespace bench::skynet
