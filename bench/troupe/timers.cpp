// Timers as an actor uses them: each arrives as a message.
#include "stage.hpp"
#include "timer_plan.hpp"

namespace bench::timers {
namespace {

using troupe::Ref;

struct Tick {};

enum class Step { start_and_cancel, reset };

template <Step kStep>
class Churner : public troupe::Actor<Churner<kStep>> {
 public:
  Churner(Arguments args, Ref<Tally> tally)
      : pending_(args["pending"]), turns_left_(args["count"] / kTimersPerTurn), tally_(tally) {
    for (troupe::Timer& timer : pending_) timer = this->after(distant_delay(random_), Tick{});
  }

  void on(Go) {
    for (Count i = 0; i < kTimersPerTurn; ++i, ++steps_) {
      if constexpr (kStep == Step::reset) {
        pending_[random_.below(std::ssize(pending_))].reset();
      } else {
        this->after(distant_delay(random_), Tick{}).cancel();
      }
    }
    if (--turns_left_ == 0) return tally_.send(Done{steps_});
    this->self().send(Go{});
  }

  void on(Tick) const { fail("a distant timer fired"); }

  static troupe::Task<> app(Arguments args) {
    const auto tally = troupe::spawn<Tally>();
    const auto churner = troupe::spawn<Churner>(args, tally);
    // Putting the pending timers into the heap is not what is timed.
    co_await churner.started();
    co_await troupe::sleep(std::chrono::milliseconds(1));
    co_await time_actor(tally, churner);
  }

 private:
  Random random_{1};
  std::vector<troupe::Timer> pending_;
  Count turns_left_;
  Count steps_ = 0;
  Ref<Tally> tally_;
};

class Firer : public troupe::Actor<Firer> {
 public:
  struct Stall {};

  Firer(Arguments args, Ref<Tally> tally)
      : plan_(args["pending"]), pending_(args["pending"]), count_(args["count"]), tally_(tally) {}

  void on(Go) {
    if (fired_ == count_) {
      report(taken_, fired_);
      return tally_.send(Done{});
    }
    // It is the earliest, so it comes when the others are in the heap and none has fired.
    after(std::chrono::nanoseconds(1), Stall{});
    for (Count i = 0; i < pending_; ++i) after(plan_.next_delay(), Tick{});
    left_ = pending_;
  }

  void on(Stall) {
    plan_.stall_until_all_are_due();
    stopwatch_ = {};
  }

  void on(Tick) {
    ++fired_;
    if (--left_ > 0) return;
    taken_ += stopwatch_.elapsed();
    self().send(Go{});
  }

 private:
  FiringPlan plan_;
  Count pending_;
  Count count_;
  Ref<Tally> tally_;
  Count fired_ = 0;
  Count left_ = 0;
  Stopwatch stopwatch_;
  Clock::duration taken_{};
};

troupe::Task<> fire_timers(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  troupe::spawn<Firer>(args, tally).send(Go{});
  co_await tally.ask(Tally::SumOf{1}, kPatience);
}

troupe::Task<> measure_lateness(Arguments args) {
  const std::chrono::microseconds delay(args["microseconds"]);
  std::vector<Clock::duration> lateness(args["count"]);
  Count not_early = 0;
  for (Clock::duration& sample : lateness) {
    const Stopwatch stopwatch;
    co_await troupe::sleep(delay);
    sample = stopwatch.elapsed() - delay;
    if (sample >= Clock::duration::zero()) ++not_early;
  }
  report_value(percentile_us(lateness, 0.5), not_early);
}

const Workload cancel{"timer_cancel", in_service<Churner<Step::start_and_cancel>::app>};
const Workload reset{"timer_reset", in_service<Churner<Step::reset>::app>};
const Workload fire{"timer_fire", in_service<fire_timers>};
const Workload lateness{"timer_lateness", in_service<measure_lateness>};

}  // namespace
}  // namespace bench::timers
