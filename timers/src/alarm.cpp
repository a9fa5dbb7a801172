#include "troupe/timers/alarm.hpp"

namespace troupe::detail {
namespace {

constexpr std::size_t tolerated_dead_entries = 64;

}  // namespace

AlarmHeap::~AlarmHeap() {
  for (Alarm* alarm : slots_) {
    if (alarm != nullptr) alarm->slot_ = Alarm::no_slot;
  }
}

void AlarmHeap::file_alarms() {
  while (Alarm* alarm = unfiled_.pop_front()) {
    if (alarm->is_relative_) alarm->when_ = saturating_add(now_, alarm->when_).time_since_epoch();
    alarm->order_ = next_order_++;
    if (alarm->slot_ != Alarm::no_slot) {
      if (alarm->filed_under_ <= Instant{alarm->when_}) continue;
      alarm->leave_heap();
    }
    if (dead_ > size() + tolerated_dead_entries) compact();
    file(*alarm);
  }
}

void AlarmHeap::file(Alarm& alarm) {
  if (free_slots_.empty()) {
    alarm.slot_ = static_cast<std::uint32_t>(slots_.size());
    slots_.push_back(&alarm);
  } else {
    alarm.slot_ = free_slots_.back();
    free_slots_.pop_back();
    slots_[alarm.slot_] = &alarm;
  }
  alarm.filed_under_ = Instant{alarm.when_};
  entries_.push({alarm.filed_under_, alarm.order_, alarm.slot_});
}

std::size_t AlarmHeap::ring_due(std::size_t limit) {
  const Instant now = now_;
  const std::uint64_t first_new_order = next_order_;
  std::size_t rung = 0;
  for (; limit > 0 && !entries_.empty() && entries_.top().at() <= now; --limit) {
    Alarm* alarm = correct_top();
    if (alarm == nullptr) continue;
    if (alarm->order_ >= first_new_order) break;
    alarm->leave_heap();
    remove_top();
    ++rung;
    alarm->ring();
  }
  return rung;
}

std::optional<Instant> AlarmHeap::next_deadline() {
  if (!unfiled_.empty()) read_clock();
  if (dead_ > size() + tolerated_dead_entries) compact();
  while (!entries_.empty()) {
    if (const Alarm* alarm = correct_top()) return Instant{alarm->when_};
  }
  return std::nullopt;
}

// Returns the top entry's alarm if the entry is up to date. Otherwise it moves or removes the
// entry.
Alarm* AlarmHeap::correct_top() {
  const HeapEntry top = entries_.top();
  Alarm* alarm = slots_[top.slot()];
  if (alarm == nullptr || alarm->is_linked()) {
    if (alarm != nullptr) alarm->leave_heap();
    remove_top();
    return nullptr;
  }
  const HeapEntry current{Instant{alarm->when_}, alarm->order_, top.slot()};
  if (current == top) return alarm;
  alarm->filed_under_ = Instant{alarm->when_};
  pop_top();
  entries_.push(current);
  return nullptr;
}

void AlarmHeap::remove_top() {
  free_slots_.push_back(entries_.top().slot());
  --dead_;
  pop_top();
}

// With many alarms, ringing one is mostly cache misses. Those of the next few can overlap.
void AlarmHeap::pop_top() {
  entries_.pop([this](const HeapEntry& entry, std::size_t depth) {
    if (depth > 1) {
      __builtin_prefetch(&slots_[entry.slot()]);
    } else if (const auto* alarm = reinterpret_cast<const char*>(slots_[entry.slot()])) {
      for (const int offset : {0, 64, 128}) __builtin_prefetch(alarm + offset);
    }
  });
}

void AlarmHeap::compact() {
  entries_.remove_if([this](const HeapEntry& entry) {
    if (slots_[entry.slot()] != nullptr) return false;
    free_slots_.push_back(entry.slot());
    return true;
  });
  dead_ = 0;
}

}  // namespace troupe::detail
