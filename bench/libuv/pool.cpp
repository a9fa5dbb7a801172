#include <uv.h>

#include <cstdlib>

#include "workload.hpp"

namespace bench::pool {
namespace {

struct Job : uv_work_t {
  Count number;
};

Count count = 0;
Count submitted = 0;
Count sum = 0;

void submit(Job& job) {
  if (submitted == count) return;
  job.number = submitted++;
  uv_queue_work(
      uv_default_loop(), &job, [](uv_work_t* work) { ++static_cast<Job*>(work)->number; },
      [](uv_work_t* work, int) {
        Job& done = *static_cast<Job*>(work);
        sum += done.number;
        submit(done);
      });
}

void run(Arguments args) {
  // On two cores one pool thread is the fastest.
  setenv("UV_THREADPOOL_SIZE", "1", 0);
  count = args["count"];
  std::vector<Job> jobs(args["in_flight"]);
  const Stopwatch stopwatch;
  for (Job& job : jobs) submit(job);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  stopwatch.report(sum);
}

const Workload workload{"pool", run};

}  // namespace
}  // namespace bench::pool
