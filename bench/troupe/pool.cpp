// An actor keeps a number of jobs on their way through the blocking pool.
#include "stage.hpp"

namespace bench::pool {
namespace {

using troupe::Ref;

class Submitter : public troupe::Actor<Submitter> {
 public:
  Submitter(Arguments args, Ref<Tally> tally)
      : count_(args["count"]), in_flight_(args["in_flight"]), tally_(tally) {}

  void on(Go) {
    for (Count i = 0; i < in_flight_; ++i) submit();
  }

  void on(Done done) {
    sum_ += done.number;
    if (++finished_ == count_) tally_.send(Done{sum_});
    submit();
  }

 private:
  void submit() {
    if (submitted_ < count_) offload([](Count number) { return Done{number + 1}; }, submitted_++);
  }

  Count count_;
  Count in_flight_;
  Ref<Tally> tally_;
  Count submitted_ = 0;
  Count finished_ = 0;
  Count sum_ = 0;
};

troupe::Task<> app(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  co_await time_actor(tally, troupe::spawn<Submitter>(args, tally));
}

const Workload workload{"pool", in_service<app>};

}  // namespace
}  // namespace bench::pool
