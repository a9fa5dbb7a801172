#include "troupe/timers/alarm.hpp"

namespace troupe::detail {
namespace {

constexpr std::size_t tolerated_dead_entries = 64;

}  // namespace

AlarmHeap::~AlarmHeap() {
  for (const Slot& slot : slots_) {
    if (slot.alarm != nullptr) slot.alarm->slot_ = Alarm::no_slot;
  }
}

void AlarmHeap::file_alarms() {
  while (Alarm* alarm = unfiled_.pop_front()) {
    const Duration delay = alarm->when_;
    if (alarm->is_relative_) alarm->when_ = saturating_add(now_, alarm->when_).time_since_epoch();
    alarm->order_ = next_order_++;
    if (alarm->slot_ != Alarm::no_slot) {
      if (alarm->filed_under_ <= Instant{alarm->when_}) continue;
      alarm->leave_heap();
    }
    if (dead_ > size() + tolerated_dead_entries) compact();
    file(*alarm, delay);
  }
}

void AlarmHeap::file(Alarm& alarm, Duration delay) {
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<std::uint32_t>(slots_.size()));
    slots_.emplace_back();
    chain_ends_.resize(std::size_t{1} << chain_bits);
  }
  alarm.slot_ = free_slots_.back();
  free_slots_.pop_back();
  alarm.filed_under_ = Instant{alarm.when_};
  const HeapEntry entry{alarm.filed_under_, alarm.order_, alarm.slot_};

  const auto hash = static_cast<std::uint64_t>(delay.count()) * 0x9e3779b97f4a7c15;
  Slot& end = slots_[std::exchange(chain_ends_[hash >> (64 - chain_bits)], alarm.slot_)];
  if (end.next == Alarm::no_slot && end.entry < entry) {
    end.next = alarm.slot_;
  } else {
    entries_.push(entry);
  }
  slots_[alarm.slot_] = {&alarm, entry};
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
  Alarm* alarm = slots_[top.slot()].alarm;
  if (alarm == nullptr || alarm->is_linked()) {
    if (alarm != nullptr) alarm->leave_heap();
    remove_top();
    return nullptr;
  }
  const HeapEntry current{Instant{alarm->when_}, alarm->order_, top.slot()};
  if (current == top) return alarm;
  alarm->filed_under_ = Instant{alarm->when_};
  pop_top();
  slots_[top.slot()] = {alarm, current};
  entries_.push(current);
  return nullptr;
}

void AlarmHeap::remove_top() {
  const std::uint32_t slot = entries_.top().slot();
  pop_top();
  free_slot(slot);
}

void AlarmHeap::pop_top() {
  const std::uint32_t next = slots_[entries_.top().slot()].next;
  if (next == Alarm::no_slot) {
    entries_.pop();
  } else {
    entries_.replace_top(slots_[next].entry);
  }
  // With many alarms, ringing one is mostly cache misses. Those of the next can start now.
  const Slot& upcoming = slots_[entries_.top().slot()];
  if (upcoming.next != Alarm::no_slot) __builtin_prefetch(&slots_[upcoming.next]);
  if (const auto* alarm = reinterpret_cast<const char*>(upcoming.alarm)) {
    for (const int offset : {0, 64, 128}) __builtin_prefetch(alarm + offset);
  }
}

void AlarmHeap::free_slot(std::uint32_t slot) {
  slots_[slot] = {};
  free_slots_.push_back(slot);
  --dead_;
}

// Frees the dead slots that it passes.
std::uint32_t AlarmHeap::first_live_from(std::uint32_t slot) {
  while (slot != Alarm::no_slot && slots_[slot].alarm == nullptr) {
    free_slot(std::exchange(slot, slots_[slot].next));
  }
  return slot;
}

void AlarmHeap::compact() {
  entries_.replace_each([this](const HeapEntry& head) -> std::optional<HeapEntry> {
    const std::uint32_t first = first_live_from(head.slot());
    if (first == Alarm::no_slot) return std::nullopt;
    for (std::uint32_t slot = first; slot != Alarm::no_slot; slot = slots_[slot].next) {
      slots_[slot].next = first_live_from(slots_[slot].next);
    }
    return slots_[first].entry;
  });
}

}  // namespace troupe::detail
