#include "troupe/core/errors.hpp"

#include <fmt/format.h>

#include "troupe/core/context.hpp"
#include "troupe/core/future.hpp"
#include "troupe/core/shard/host_process.hpp"
#include "troupe/core/timeout.hpp"
#include "troupe/core/waiter.hpp"

namespace troupe {

std::string describe(const std::exception_ptr& error) {
  if (!error) return {};
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

namespace detail {

bool is_being_handled(const std::exception& error) noexcept {
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& handled) {
    return &handled == &error;
  } catch (...) {
    // Some other kind.
  }
  return false;
}

void throw_outside_runtime(const char* call) {
  if (here->shard != nullptr) {
    throw Misuse(fmt::format("{} was called in a forked child: {}", call, fork_advice));
  }
  throw Misuse(fmt::format(
      "{} was called on a thread that is not a shard; call it from an actor, or from a coroutine "
      "given to troupe::run or Runtime::block_on",
      call));
}

void throw_outside_strand() {
  throw Misuse(
      "Troupe's awaitables work only in a handler, a started task, or a coroutine given to "
      "troupe::run or Runtime::block_on");
}

void throw_timed_out(Duration limit, const std::string& waiting_for) {
  throw Timeout(fmt::format("timed out after {:g} s waiting for {}",
                            std::chrono::duration<double>{limit}.count(), waiting_for));
}

std::exception_ptr unanswered(const Activity& activity) noexcept {
  return std::make_exception_ptr(ActorGone(
      fmt::format("{} is gone, and did not answer {}", activity.actor, activity.message)));
}

void FutureWait::throw_timeout() const { throw_timed_out(limit_, describe()); }

void FutureWait::throw_unusable() const {
  throw Misuse(state_ == nullptr ? "this Future is empty: it was moved from or already awaited"
                                 : "a Future can be awaited only on the shard that made it");
}

std::string FutureWait::describe() const {
  const Activity& activity = *state_->activity;
  if (activity.actor.empty()) return std::string{activity.message};
  return fmt::format("{} to answer {}", activity.actor, activity.message);
}

std::string Strand::describe_wait() const {
  return waits_.empty() ? "its turn" : waits_.back().describe();
}

}  // namespace detail
}  // namespace troupe
