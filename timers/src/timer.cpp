#include "troupe/timers/timer.hpp"

#include "troupe/timers/misuse.hpp"

namespace troupe {
namespace detail {

constinit thread_local const AlarmHeap* shard_heap = nullptr;

Timer TimerState::start_at(Instant instant) {
  const Instant now = heap_->read_clock();
  interval_ = instant > now ? instant - now : Duration::zero();
  status_ = Status::armed;
  arm(*heap_, instant);
  return Timer{this};
}

Timer TimerState::start_every(Duration interval, Periodic options) noexcept {
  is_periodic_ = true;
  cadence_ = options.cadence;
  interval_ = interval;
  schedule(options.fire_at_once ? Duration::zero() : interval);
  return Timer{this};
}

void TimerState::ring() {
  status_ = Status::due;
  on_due();
}

// The next tick is armed only now, so a busy receiver never has two waiting.
bool TimerState::begin_tick() noexcept {
  if (status_ != Status::due) return false;
  if (!is_periodic_) {
    status_ = Status::idle;
  } else if (cadence_ == Cadence::fixed_delay || interval_ == Duration::zero()) {
    status_ = Status::ticking;
  } else {
    Instant last = deadline();
    if (cadence_ == Cadence::fixed_rate) {
      last += (heap_->last_reading() - last) / interval_ * interval_;
    }
    status_ = Status::armed;
    arm(*heap_, saturating_add(last, interval_));
  }
  return true;
}

void TimerState::end_tick() noexcept {
  if (status_ == Status::ticking) schedule(interval_);
}

void TimerState::enter(Status status) noexcept {
  disarm();
  status_ = status;
}

Duration TimerState::time_left() const {
  if (status_ == Status::paused) return left_when_paused_;
  if (status_ == Status::ticking) return interval_;
  if (status_ != Status::armed) return Duration::zero();
  const Instant now = heap_->read_clock();
  return deadline() > now ? deadline() - now : Duration::zero();
}

void TimerState::unpin() noexcept {
  if (--pins_ > 0) return;
  if (status_ == Status::retired) {
    drop_reference();
  } else if (!is_running() && references_.load(std::memory_order_acquire) == 1) {
    delete this;
  }
}

void TimerState::drop_handle() noexcept {
  const bool is_unreachable = is_home() && status_ != Status::retired &&
                              references_.load(std::memory_order_acquire) == 2 && pins_ == 0;
  if (!is_unreachable) {
    drop_reference();
  } else if (is_running()) {
    references_.store(1, std::memory_order_relaxed);
  } else {
    delete this;
  }
}

void TimerState::drop_reference() noexcept {
  if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
}

void TimerOwner::retire_all() noexcept {
  while (TimerState* timer = timers_.pop_front()) {
    timer->enter(TimerState::Status::retired);
    timer->shard_heap_.store(nullptr, std::memory_order_release);
    timer->pin();
    timer->unpin();
  }
}

}  // namespace detail

bool Timer::is_usable() const {
  if (state_ == nullptr) return false;
  if (!state_->is_home()) [[unlikely]] {
    throw Misuse("a Timer works only on the shard that set it; send its actor a message instead");
  }
  return state_->status_ != detail::TimerState::Status::retired;
}

void Timer::cancel() const {
  if (is_usable()) state_->enter(detail::TimerState::Status::idle);
}

void Timer::reset() const {
  if (!is_usable()) return;
  if (state_->status_ == detail::TimerState::Status::paused) {
    state_->left_when_paused_ = state_->interval_;
    return;
  }
  if (!state_->is_running()) state_->require_repeatable();
  state_->schedule(state_->interval_);
}

void Timer::reset(Delay new_interval) const {
  if (is_usable()) state_->interval_ = new_interval.length();
  reset();
}

void Timer::delay(Delay by) const {
  if (!is_active()) return;
  const Duration left = saturating_add(state_->time_left(), by.length());
  if (is_paused()) {
    state_->left_when_paused_ = left;
  } else {
    state_->schedule(left);
  }
}

void Timer::pause() const {
  if (!is_active()) return;
  state_->left_when_paused_ = state_->time_left();
  state_->enter(detail::TimerState::Status::paused);
}

void Timer::resume() const {
  if (is_paused()) state_->schedule(state_->left_when_paused_);
}

void Timer::fire() const {
  if (!is_usable() || !state_->is_running()) return;
  // Arming makes now the deadline from which a periodic timer counts.
  state_->arm(*state_->heap_, state_->heap_->read_clock());
  state_->disarm();
  state_->ring();
}

Duration Timer::fires_in() const { return is_usable() ? state_->time_left() : Duration::zero(); }

bool Timer::is_active() const {
  return is_usable() && state_->status_ != detail::TimerState::Status::idle;
}

bool Timer::is_paused() const {
  return is_usable() && state_->status_ == detail::TimerState::Status::paused;
}

}  // namespace troupe
