#pragma once

#include "stage.hpp"

namespace bench {

// Calls `A::begin` with each of 1..count, and waits for a batch's answers before the next batch.
template <typename A>
class Waves : public troupe::Actor<A> {
 public:
  Waves(Arguments args, troupe::Ref<Tally> tally)
      : count_(args["count"]), batch_(args["batch"]), tally_(tally) {}

  void on(Go) {
    for (Count i = 0; i < batch_; ++i) static_cast<A&>(*this).begin(++begun_);
  }

  void on(Done done) {
    sum_ += done.number;
    if (++answered_ == count_) return tally_.send(Done{sum_});
    if (answered_ == begun_) on(Go{});
  }

  static troupe::Task<> app(Arguments args) {
    const auto tally = troupe::spawn<Tally>();
    co_await time_actor(tally, troupe::spawn<A>(args, tally));
  }

 private:
  Count count_;
  Count batch_;
  troupe::Ref<Tally> tally_;
  Count begun_ = 0;
  Count answered_ = 0;
  Count sum_ = 0;
};

}  // namespace bench
