#include "troupe/core/shard/watchdog.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <utility>

#include "troupe/core/log.hpp"
#include "troupe/core/platform.hpp"
#include "troupe/core/shard/host_process.hpp"
#include "troupe/core/shard/shard.hpp"

namespace troupe::detail {
namespace {

// Looks are counted rather than time, so that a process which was frozen as a whole blames nobody.
constexpr std::uint64_t looks_per_limit = 4;

bool is_awake(Shard* shard) {
  return shard != nullptr && !Port::at(shard->context().port).is_sleeping();
}

void report_stall(unsigned shard, const Activity* activity, std::chrono::duration<double> length) {
  const bool is_named = activity != nullptr && !activity->actor.empty();
  log::warning("shard {} has been stuck for {:g} s in {}; move slow work to troupe::blocking",
               shard, length.count(),
               is_named ? fmt::format("{} handling {}", activity->actor, activity->message)
                        : "code outside any handler");
}

}  // namespace

Watchdog::Watchdog(unsigned shards, Duration limit)
    : interval_(limit / Duration::rep{looks_per_limit}), posts_(shards) {
  if (limit != forever) thread_ = std::thread{[this] { keep_watch(); }};
}

Watchdog::~Watchdog() {
  dismiss();
  if (thread_.joinable()) thread_.join();
}

void Watchdog::watch(unsigned index, Shard* shard) {
  if (shard != nullptr) shard->watchdog = this;
  {
    const std::lock_guard lock{mutex_};
    posts_[index].shard = shard;
  }
  on_waking();
}

// This fence and the one in `keep_watch` make sure that the watchdog sees the shard awake, or the
// shard sees it parked.
void Watchdog::on_waking() noexcept {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (!is_parked_.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock{mutex_};
  is_parked_ = false;
  called_.notify_one();
}

void Watchdog::dismiss() {
  const std::lock_guard lock{mutex_};
  is_dismissed_ = true;
  called_.notify_one();
}

bool Watchdog::is_any_awake() const { return std::ranges::any_of(posts_, is_awake, &Post::shard); }

void Watchdog::keep_watch() {
  name_this_thread("troupe-watchdog");
  std::unique_lock lock{mutex_};
  while (!called_.wait_for(lock, interval_, [this] { return is_dismissed_; })) {
    for (unsigned index = 0; index < posts_.size(); ++index) look(index, lock);
    is_parked_ = true;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (is_any_awake()) is_parked_ = false;
    called_.wait(lock, [this] { return !is_parked_ || is_dismissed_; });
  }
}

void Watchdog::look(unsigned index, std::unique_lock<std::mutex>& lock) {
  Post& post = posts_[index];
  if (post.shard == nullptr || is_exiting()) return;
  const std::uint64_t progress = post.shard->progress();
  const Activity* activity = post.shard->context().activity.load(std::memory_order_relaxed);
  const bool has_progressed = std::exchange(post.progress, progress) != progress;
  const bool has_moved_on = std::exchange(post.activity, activity) != activity;
  if (has_progressed || has_moved_on || !is_awake(post.shard)) {
    post.unchanged_looks = 0;
    return;
  }
  // At the limit, and then each time that the stall has doubled.
  const std::uint64_t looks = ++post.unchanged_looks;
  if (looks < looks_per_limit || !std::has_single_bit(looks)) return;
  if (looks == looks_per_limit) ++post.stalls;
  lock.unlock();  // a slow log must not hold up a waking shard
  report_stall(index, activity, interval_ * static_cast<Duration::rep>(looks));
  lock.lock();
}

}  // namespace troupe::detail
