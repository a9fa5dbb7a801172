#include "troupe/core/shard/job_desk.hpp"

#include <span>
#include <utility>

namespace troupe::detail {
namespace {

constexpr std::size_t pool_congested_above = 4096;
constexpr std::size_t pool_relieved_at = 1024;
constexpr std::size_t jobs_per_submission = 128;

}  // namespace

void JobDesk::submit(Job& job, Allowance allowance) {
  std::vector<Job*>& unsent = unsent_[static_cast<std::size_t>(allowance)];
  unsent.push_back(&job);
  if (unsent.size() == jobs_per_submission) flush();
  if (++in_flight_ > pool_congested_above) is_congested_ = true;
  if (is_congested_) context_.resident->on_congestion(pool_bottleneck);
}

void JobDesk::flush() {
  for (const Allowance allowance : {Allowance::general, Allowance::lookup}) {
    std::vector<Job*>& unsent = unsent_[static_cast<std::size_t>(allowance)];
    if (unsent.empty()) continue;
    pool_.submit(shard(), allowance, unsent);
    unsent.clear();
  }
}

void JobDesk::receive() {
  if (in_flight_ != 0 && !has_work()) executed_count_ = pool_.collect(shard(), executed_);
}

std::size_t JobDesk::finish_jobs() {
  const std::size_t count = std::exchange(executed_count_, 0);
  in_flight_ -= count;
  for (Job* job : std::span{executed_}.first(count)) job->finish();
  if (in_flight_ <= pool_relieved_at && std::exchange(is_congested_, false)) {
    context_.resident->on_relief(pool_bottleneck);
  }
  return count;
}

void JobDesk::drop_executed_jobs() {
  for (Job* job : std::span{executed_}.first(std::exchange(executed_count_, 0))) job->drop();
}

}  // namespace troupe::detail
