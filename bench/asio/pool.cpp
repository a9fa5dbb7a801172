#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/thread_pool.hpp>

#include "workload.hpp"

namespace bench::pool {
namespace {

class Submitter {
 public:
  explicit Submitter(Count count) : count_(count) {}

  Count run(Count in_flight) {
    const auto busy = asio::make_work_guard(loop_);
    while (in_flight-- > 0) submit();
    loop_.run();
    return sum_;
  }

 private:
  void submit() {
    if (submitted_ == count_) return;
    asio::post(pool_, [this, number = submitted_++] {
      asio::post(loop_, [this, result = number + 1] { finish(result); });
    });
  }

  void finish(Count result) {
    sum_ += result;
    if (++finished_ == count_) loop_.stop();
    submit();
  }

  asio::io_context loop_{1};
  asio::thread_pool pool_{1};  // On two cores one thread is the fastest.
  Count count_;
  Count submitted_ = 0;
  Count finished_ = 0;
  Count sum_ = 0;
};

void run(Arguments args) {
  Submitter submitter(args["count"]);
  const Stopwatch stopwatch;
  stopwatch.report(submitter.run(args["in_flight"]));
}

const Workload workload{"pool", run};

}  // namespace
}  // namespace bench::pool
