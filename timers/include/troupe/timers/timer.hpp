#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "troupe/timers/alarm.hpp"
#include "troupe/timers/clock.hpp"

namespace troupe {

/// How a periodic timer spaces its ticks when they run late.
enum class Cadence : std::uint8_t {
  fixed_rate,   ///< keeps to the schedule and skips the ticks that it missed
  catch_up,     ///< keeps to the schedule and makes up for the ticks that it missed
  fixed_delay,  ///< waits a whole interval after each tick has been handled
};

struct Periodic {
  Cadence cadence = Cadence::fixed_rate;
  bool fire_at_once = false;
};

class Timer;

namespace detail {

/// The heap of the shard that this thread is running, if any.
extern constinit thread_local const AlarmHeap* shard_heap;

class TimerOwner;

/// The state behind `Timer`. It lives while it can still fire or a handle refers to it.
class TimerState : private Alarm, public Link<TimerOwner> {
 public:
  TimerState(AlarmHeap& heap, TimerOwner& owner) noexcept;
  virtual ~TimerState() = default;

  /// Exactly one of these is called, once. It returns the first handle.
  Timer start_after(Duration delay) noexcept;
  Timer start_at(Instant instant);
  Timer start_every(Duration interval, Periodic options) noexcept;

 protected:
  /// The time has come. Now or later, run the action between `begin_tick` and `end_tick`.
  virtual void on_due() = 0;
  /// Throws if the action cannot run again.
  virtual void require_repeatable() const {}

  /// False if the tick was withdrawn after it fell due.
  bool begin_tick() noexcept;
  void end_tick() noexcept;
  [[nodiscard]] bool awaits_end_of_tick() const { return status_ == Status::ticking; }
  [[nodiscard]] Duration interval() const { return interval_; }

  /// Keeps this object alive while a tick is on its way.
  void pin() noexcept { ++pins_; }
  void unpin() noexcept;

 private:
  friend Timer;
  friend TimerOwner;
  enum class Status : std::uint8_t { idle, armed, due, ticking, paused, retired };

  void ring() final;
  void schedule(Duration delay) noexcept;
  void enter(Status status) noexcept;
  [[nodiscard]] Duration time_left() const;
  [[nodiscard]] bool is_running() const {
    return status_ >= Status::armed && status_ < Status::paused;
  }
  [[nodiscard]] bool is_home() const {
    const AlarmHeap* home = shard_heap_.load(std::memory_order_acquire);
    return home == nullptr || home == shard_heap;
  }
  void drop_handle() noexcept;
  void drop_reference() noexcept;

  Status status_ = Status::idle;
  Cadence cadence_ = Cadence::fixed_rate;
  bool is_periodic_ = false;
  AlarmHeap* heap_;
  // Null outside a shard, and once retired: from then on any thread may read the status.
  std::atomic<const AlarmHeap*> shard_heap_ = shard_heap == heap_ ? heap_ : nullptr;
  Duration interval_{};
  Duration left_when_paused_{};
  // One for each handle and one for the owner. Atomic only so that a handle which strays to
  // another thread can be destroyed there.
  std::atomic<std::uint32_t> references_ = 2;
  std::uint32_t pins_ = 0;
};

/// Whatever timers belong to. When it lets go of them they never fire again.
class TimerOwner {
 public:
  TimerOwner() = default;
  ~TimerOwner() { retire_all(); }
  void retire_all() noexcept;

 private:
  friend TimerState;
  List<TimerState, TimerOwner> timers_;
};

inline TimerState::TimerState(AlarmHeap& heap, TimerOwner& owner) noexcept : heap_(&heap) {
  owner.timers_.push_back(*this);
}

}  // namespace detail

/// A copyable handle to a timer. Dropping it cancels nothing. It is for the thread that set the
/// timer: on another shard its calls throw `Misuse`. Once the timer's owner has gone, and on an
/// empty handle, they do nothing.
///
/// After `cancel`, `pause`, `reset` or `delay`, a tick that was already due does not arrive.
class Timer {
 public:
  Timer() = default;
  Timer(const Timer& other) noexcept : state_(other.state_) {
    if (state_ != nullptr) state_->references_.fetch_add(1, std::memory_order_relaxed);
  }
  Timer(Timer&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  Timer& operator=(Timer other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~Timer() {
    if (state_ != nullptr) state_->drop_handle();
  }

  void cancel() const;
  /// Starts the whole interval again, also after firing or `cancel`. A paused timer stays paused.
  void reset() const;
  void reset(Delay new_interval) const;
  /// Postpones the next tick. A paused timer stays paused.
  void delay(Delay by) const;
  void pause() const;
  /// Continues with the time that was left.
  void resume() const;
  /// Makes a running timer due now. A periodic one counts its next interval from here.
  void fire() const;

  /// Zero if it is due or will not fire. It stands still while the timer is paused.
  [[nodiscard]] Duration fires_in() const;
  /// Whether it is running or paused, rather than fired or cancelled.
  [[nodiscard]] bool is_active() const;
  [[nodiscard]] bool is_paused() const;

  bool operator==(const Timer&) const = default;

 private:
  friend detail::TimerState;
  explicit Timer(detail::TimerState* state) : state_(state) {}
  [[nodiscard]] bool is_usable() const;

  detail::TimerState* state_ = nullptr;
};

inline void detail::TimerState::schedule(Duration delay) noexcept {
  status_ = Status::armed;
  arm(*heap_, delay);
  // Outside a shard nobody reads the clock soon on our behalf.
  if (shard_heap_.load(std::memory_order_relaxed) == nullptr) heap_->read_clock();
}

inline Timer detail::TimerState::start_after(Duration delay) noexcept {
  interval_ = delay;
  schedule(delay);
  return Timer{this};
}

}  // namespace troupe
