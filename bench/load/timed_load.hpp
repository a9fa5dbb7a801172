#pragma once

#include "workload.hpp"

namespace bench {

// The timed part of a load generator's run. The harness reads the server's CPU time when
// `started` is printed, and again at `operations`.
class TimedLoad {
 public:
  explicit TimedLoad(Arguments args) : length_(args["milliseconds"]) {
    latencies_.reserve(1 << 20);
    say("started", Count{1});
    started_ = Clock::now();
  }

  // Records one answer, and says whether there is time for another request.
  bool answered(Clock::time_point sent, Clock::time_point now) {
    latencies_.push_back(now - sent);
    return now - started_ < length_;
  }

  void finish(Count operations_per_answer) {
    const std::chrono::duration<double> taken = Clock::now() - started_;
    say("operations", std::ssize(latencies_) * operations_per_answer);
    say("seconds", taken.count());
    say("p50_us", percentile_us(latencies_, 0.5));
    say("p99_us", percentile_us(latencies_, 0.99));
  }

 private:
  std::chrono::milliseconds length_;
  Clock::time_point started_;
  std::vector<Clock::duration> latencies_;
};

}  // namespace bench
