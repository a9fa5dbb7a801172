#include "troupe/core/shard/host_process.hpp"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <future>
#include <memory>
#include <thread>

#include "troupe/core/log.hpp"
#include "troupe/core/shard/shard.hpp"

namespace troupe::detail {
namespace {

// A shard that is stuck in a handler must not keep the process alive.
constexpr std::chrono::seconds longest_wait_for_rest{1};

enum class ThreadRole : std::uint8_t { other, runtime, forked };

constinit thread_local ThreadRole thread_role = ThreadRole::other;
constinit std::atomic<bool> has_exit_begun = false;

[[noreturn]] void rest_until_exit() {
  while (true) std::this_thread::sleep_for(std::chrono::hours{1});
}

void halt_other_shards() {
  if (thread_role != ThreadRole::runtime) return;
  has_exit_begun = true;
  // The promise is broken once each shard has let go of it, or has gone.
  auto running = std::make_shared<std::promise<void>>();
  const std::future<void> all_at_rest = running->get_future();
  ShardGroup::for_each_port([&running](std::uint32_t port) {
    if (port == here->port || Port::at(port).is_inherited()) return;
    post_express_call(port_id(port), [running]() mutable {
      running.reset();
      rest_until_exit();
    });
  });
  running.reset();
  static_cast<void>(all_at_rest.wait_for(longest_wait_for_rest));
}

void disown_runtimes() {
  Port::renew_locks();
  ShardGroup::for_each_port([](std::uint32_t port) { Port::at(port).disown(); });
  if (thread_role != ThreadRole::runtime) return;
  thread_role = ThreadRole::forked;
  if (here->shard == nullptr) return;
  // This sends every call down a path that checks, at no cost to the usual ones.
  here->port = here->shard_count = 0;
  for (Lane& lane : here->lanes) lane.limit = nullptr;
  here->resident->on_forked();
}

}  // namespace

RuntimeThread::RuntimeThread() {
  thread_role = ThreadRole::runtime;
  call_when_thread_exits(&halt_other_shards);
}

RuntimeThread::~RuntimeThread() { thread_role = ThreadRole::other; }

void RuntimeThread::checkpoint() noexcept {
  if (thread_role == ThreadRole::forked) end_forked_child();
  if (is_exiting()) rest_until_exit();
}

bool is_exiting() { return has_exit_begun.load(std::memory_order_relaxed); }

void watch_for_forks() {
  [[maybe_unused]] static const bool is_watching =
      (call_in_forked_children(&disown_runtimes), true);
}

void end_forked_child() noexcept {
  log::error(
      "a forked child returned to Troupe, and ends here; it must call exec or _exit, since {}",
      fork_advice);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace troupe::detail
