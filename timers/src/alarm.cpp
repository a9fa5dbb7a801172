#include "troupe/timers/alarm.hpp"

#include <algorithm>

namespace troupe::detail {
namespace {

constexpr std::size_t arity = 4;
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

  const Entry entry{alarm.filed_under_, alarm.order_, alarm.slot_};
  std::size_t hole = entries_.size();
  entries_.emplace_back();
  for (; hole > 0 && entry < entries_[(hole - 1) / arity]; hole = (hole - 1) / arity) {
    entries_[hole] = entries_[(hole - 1) / arity];
  }
  entries_[hole] = entry;
}

std::size_t AlarmHeap::ring_due(std::size_t limit) {
  const Instant now = now_;
  const std::uint64_t first_new_order = next_order_;
  std::size_t rung = 0;
  for (; limit > 0 && !entries_.empty() && entries_[0].at <= now; --limit) {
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
    if (correct_top() != nullptr) return entries_[0].at;
  }
  return std::nullopt;
}

// Returns the top entry's alarm if the entry is up to date. Otherwise it moves or removes the
// entry.
Alarm* AlarmHeap::correct_top() {
  const Entry top = entries_[0];
  Alarm* alarm = slots_[top.slot];
  if (alarm == nullptr || alarm->is_linked()) {
    if (alarm != nullptr) alarm->leave_heap();
    remove_top();
    return nullptr;
  }
  if (alarm->order_ == top.order) return alarm;
  alarm->filed_under_ = Instant{alarm->when_};
  sift_down(0, {alarm->filed_under_, alarm->order_, top.slot});
  return nullptr;
}

void AlarmHeap::remove_top() {
  free_slots_.push_back(entries_[0].slot);
  --dead_;
  const Entry last = entries_.back();
  entries_.pop_back();
  if (!entries_.empty()) sift_down(0, last);
}

void AlarmHeap::sift_down(std::size_t hole, Entry entry) {
  const std::size_t count = entries_.size();
  for (std::size_t first = (hole * arity) + 1; first < count; first = (hole * arity) + 1) {
    std::size_t least = first;
    for (std::size_t child = first + 1; child < std::min(first + arity, count); ++child) {
      if (entries_[child] < entries_[least]) least = child;
    }
    if (!(entries_[least] < entry)) break;
    entries_[hole] = entries_[least];
    hole = least;
  }
  entries_[hole] = entry;
}

void AlarmHeap::compact() {
  std::erase_if(entries_, [this](const Entry& entry) {
    if (slots_[entry.slot] != nullptr) return false;
    free_slots_.push_back(entry.slot);
    return true;
  });
  dead_ = 0;
  for (std::size_t parent = (entries_.size() + arity - 1) / arity; parent-- > 0;) {
    sift_down(parent, entries_[parent]);
  }
}

}  // namespace troupe::detail
