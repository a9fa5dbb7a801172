#include "troupe/actors/push.hpp"

#include <fmt/format.h>

#include "company.hpp"
#include "troupe/core/timeout.hpp"

namespace troupe::detail {
namespace {

bool must_wait(const Cell* sender, Id receiver) {
  const bool is_in_this_runtime = receiver.port() - here->first_port < here->shard_count;
  return is_in_this_runtime && this_company().overload.delays_push(sender, receiver);
}

}  // namespace

bool PushWait::await_ready() {
  shard_context("push()");
  Company& company = this_company();
  return !company.push_pace.ends_burst() && !must_wait(company.running, receiver_);
}

void PushWait::await_suspend(Suspending coroutine) {
  suspend(coroutine);
  Company& company = this_company();
  sender_ = company.running;
  // Behind the messages just sent, so that they are handled or counted before any more are.
  if (company.yielding.empty()) {
    post_call(port_id(here->port), [] { run_soon(this_company().yielding); });
  }
  company.yielding.push_back(*this);
}

void PushWait::run_deferred() noexcept {
  if (!must_wait(sender_, receiver_)) {
    this_company().push_pace.on_resumed();
    resume();
    return;
  }
  if (!is_armed()) arm(*here->alarms, limit_);
  run_on_relief(*this);
}

void PushWait::ring() {
  has_timed_out_ = true;
  resume();
}

std::string PushWait::describe() const {
  return fmt::format("{} to catch up, after pushing {}", activity_.actor, activity_.message);
}

void PushWait::throw_timeout() const { throw_timed_out(limit_, describe()); }

}  // namespace troupe::detail
