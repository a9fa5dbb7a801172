#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "troupe/core/activity.hpp"
#include "troupe/timers/clock.hpp"

namespace troupe::detail {

class Shard;

/// A thread that logs what a shard is stuck in, while it is stuck. It only reads what shards write
/// anyway, a few times per `limit`, and parks while all of them sleep. For any thread.
class Watchdog {
 public:
  /// With a `limit` of `forever` there is no thread.
  Watchdog(unsigned shards, Duration limit);
  ~Watchdog();

  /// Null stops watching, and must come before that shard is destroyed.
  void watch(unsigned index, Shard* shard);
  /// A shard calls this once it has announced that it is awake.
  void on_waking() noexcept;
  /// Has the thread end soon.
  void dismiss();

  [[nodiscard]] std::uint64_t stalls(unsigned index) const { return posts_[index].stalls; }

 private:
  struct Post {
    Shard* shard = nullptr;
    std::uint64_t progress = 0;
    const Activity* activity = nullptr;
    std::uint64_t unchanged_looks = 0;
    std::atomic<std::uint64_t> stalls = 0;
  };

  void keep_watch();
  void look(unsigned index, std::unique_lock<std::mutex>& lock);
  [[nodiscard]] bool is_any_awake() const;

  Duration interval_;
  std::vector<Post> posts_;
  std::mutex mutex_;
  std::condition_variable called_;
  std::atomic<bool> is_parked_ = false;
  bool is_dismissed_ = false;
  std::thread thread_;
};

}  // namespace troupe::detail
