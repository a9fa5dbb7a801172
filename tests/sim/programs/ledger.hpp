#pragma once

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <utility>

namespace programs {

/// Numbers an actor, through all its restarts. Keyed actors have negative ones.
using Name = int;
/// Numbers one object of an actor.
using Life = int;

/// Where a message stands among those of its sender.
struct Postmark {
  Name sender = 0;
  Life life = 0;
  int among_all = 0;
  int among_direct = 0;  ///< to this receiver; 0 for a publication
};

/// Counts its instances, and notices being moved as bytes or destroyed twice.
class Tracer {
 public:
  explicit Tracer(std::atomic<int>& count) noexcept : count_(&count) { ++*count_; }
  Tracer(const Tracer& other) noexcept : Tracer(*other.count_) { other.check(); }
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() {
    check();
    self_ = nullptr;
    --*count_;
  }

 private:
  void check() const noexcept {
    if (self_ != this) ADD_FAILURE() << "a value was not moved by its constructor, or died twice";
  }

  std::atomic<int>* count_;
  const Tracer* volatile self_ = this;
};

/// What a random program has done, to hold against the guarantees. For any thread.
class Ledger {
 public:
  /// With `may_overflow`, mailboxes may be emptied, so gaps are allowed.
  explicit Ledger(bool may_overflow) : may_overflow_(may_overflow) {}

  Life on_built(Name name) {
    const std::lock_guard lock{mutex_};
    EXPECT_TRUE(alive_.insert(name).second) << name << " has two objects at once";
    return ++last_life_;
  }

  void on_destroyed(Name name, bool had_stopping) {
    const std::lock_guard lock{mutex_};
    EXPECT_EQ(alive_.erase(name), 1);
    had_stopping_[name] = had_stopping;
  }

  /// It may end before shutdown destroys it, and so miss messages.
  void excuse(Name name) {
    const std::lock_guard lock{mutex_};
    excused_.insert(name);
  }

  bool is_excused(Name name) {
    const std::lock_guard lock{mutex_};
    return may_overflow_ || excused_.contains(name);
  }

  int on_sent(Life sender, Name receiver) {
    const std::lock_guard lock{mutex_};
    return ++paths_[{sender, receiver}].sent;
  }

  void on_received(const Postmark& mark, Name receiver) {
    const std::lock_guard lock{mutex_};
    Path& path = paths_[{mark.life, receiver}];
    EXPECT_GT(mark.among_all, std::exchange(path.last_among_all, mark.among_all))
        << "from " << mark.sender << " to " << receiver << ", out of order or twice";
    if (mark.among_direct == 0) return;
    const int former = std::exchange(path.received, mark.among_direct);
    EXPECT_TRUE(mark.among_direct == former + 1 || may_overflow_)
        << "from " << mark.sender << " to " << receiver << ", a gap after message " << former;
  }

  void on_reported_stopped(Name name) {
    const std::lock_guard lock{mutex_};
    EXPECT_FALSE(alive_.contains(name)) << "Stopped came while " << name << " lived";
  }

  /// Call it after the runtime has gone.
  void audit() {
    EXPECT_TRUE(alive_.empty()) << "an actor was never destroyed";
    EXPECT_EQ(values, 0) << "messages or coroutine frames were never destroyed";
    for (const auto& [ends, path] : paths_) {
      EXPECT_TRUE(path.received == path.sent || is_excused(ends.second))
          << ends.second << " got " << path.received << " of " << path.sent << " messages";
    }
    for (const auto& [name, had_stopping] : had_stopping_) {
      EXPECT_TRUE(had_stopping || is_excused(name) || name < 0) << name << " had no Stopping";
    }
  }

  std::atomic<int> values = 0;  ///< for tracers

 private:
  struct Path {
    int sent = 0;
    int received = 0;
    int last_among_all = 0;
  };

  const bool may_overflow_;
  std::mutex mutex_;
  Life last_life_ = 0;
  std::set<Name> alive_;
  std::set<Name> excused_;
  std::map<Name, bool> had_stopping_;
  std::map<std::pair<Life, Name>, Path> paths_;
};

}  // namespace programs
