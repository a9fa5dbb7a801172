#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "troupe/timers/clock.hpp"
#include "troupe/timers/deadline_heap.hpp"
#include "troupe/timers/list.hpp"

namespace troupe::detail {

class AlarmHeap;

/// The cheapest timer: it lives inside its user, rings once, and is disarmed by being destroyed.
class Alarm : public Link<Alarm> {
 public:
  /// The delay counts from the heap's next reading of the clock, so it never rings early.
  void arm(AlarmHeap& heap, Duration delay) noexcept { arm(heap, delay, true); }
  void arm(AlarmHeap& heap, Instant at) noexcept { arm(heap, at.time_since_epoch(), false); }

  void disarm() noexcept {
    unlink();
    if (slot_ != no_slot) leave_heap();
  }

  [[nodiscard]] bool is_armed() const noexcept { return is_linked() || slot_ != no_slot; }

  /// When it rings, or last rang.
  [[nodiscard]] Instant deadline() const;

 protected:
  Alarm() = default;
  ~Alarm() { disarm(); }
  virtual void ring() = 0;

 private:
  friend AlarmHeap;
  static constexpr std::uint32_t no_slot = UINT32_MAX;

  void arm(AlarmHeap& heap, Duration when, bool is_relative) noexcept;
  void leave_heap() noexcept;

  AlarmHeap* heap_ = nullptr;
  Duration when_{};
  Instant filed_under_{};  // the deadline of its heap entry, which may be earlier than its own
  std::uint64_t order_ = 0;
  std::uint32_t slot_ = no_slot;
  bool is_relative_ = false;
};

/// The alarms of one thread.
///
/// New alarms wait in a list until the clock is next read, so one that is disarmed at once costs
/// neither a clock read nor a heap operation. Disarming and postponing leave the heap entry where
/// it is; it is corrected when it comes to the top, or when half of all entries are dead.
///
/// Alarms with the same delay fall due in the order set, and most programs use few delays. Such
/// alarms form a chain, of which only the first is in the heap.
class AlarmHeap {
 public:
  explicit AlarmHeap(Clock& clock) : clock_(clock), now_(clock.now()) {}
  AlarmHeap(const AlarmHeap&) = delete;
  AlarmHeap& operator=(const AlarmHeap&) = delete;
  ~AlarmHeap();

  [[nodiscard]] Clock& clock() const { return clock_; }
  [[nodiscard]] Instant last_reading() const { return now_; }

  /// Also starts the alarms that were armed since the last reading.
  Instant read_clock() {
    now_ = clock_.now();
    if (!unfiled_.empty()) file_alarms();
    return now_;
  }

  /// Whether `ring_due` may have something to do, as of the last reading.
  [[nodiscard]] bool may_be_due() const { return entries_.top().at() <= now_; }

  /// Rings at most `limit` alarms that were due at the last reading, and none that they arm.
  std::size_t ring_due(std::size_t limit);

  std::optional<Instant> next_deadline();

  /// Armed alarms, as of the last reading.
  [[nodiscard]] std::size_t size() const { return slots_.size() - free_slots_.size() - dead_; }

 private:
  friend Alarm;

  struct Slot {
    Alarm* alarm = nullptr;  // null once disarmed
    HeapEntry entry;         // the latest possible while the slot is free
    std::uint32_t next = Alarm::no_slot;
  };
  static constexpr unsigned chain_bits = 10;

  void file_alarms();
  void file(Alarm& alarm, Duration delay);
  Alarm* correct_top();
  void remove_top();
  void pop_top();
  std::uint32_t first_live_from(std::uint32_t slot);
  void free_slot(std::uint32_t slot);
  void compact();

  Clock& clock_;
  Instant now_;
  List<Alarm> unfiled_;
  DeadlineHeap entries_;
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> chain_ends_;  // by a hash of the delay; only hints
  std::vector<std::uint32_t> free_slots_;
  std::size_t dead_ = 0;
  std::uint64_t next_order_ = 0;
};

inline void Alarm::arm(AlarmHeap& heap, Duration when, bool is_relative) noexcept {
  heap_ = &heap;
  when_ = when;
  is_relative_ = is_relative;
  heap.unfiled_.push_back(*this);
}

inline void Alarm::leave_heap() noexcept {
  heap_->slots_[std::exchange(slot_, no_slot)].alarm = nullptr;
  ++heap_->dead_;
}

inline Instant Alarm::deadline() const {
  if (is_linked()) heap_->read_clock();
  return Instant{when_};
}

}  // namespace troupe::detail
