#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "troupe/timers/clock.hpp"

namespace troupe::detail {

/// A deadline, the order in which it was set, and the slot of its alarm, in 16 bytes.
class HeapEntry {
 public:
  static constexpr unsigned slot_bits = 28;

  /// Later than any other.
  HeapEntry() = default;
  HeapEntry(Instant at, std::uint64_t order, std::uint32_t slot)
      : at_(at < latest ? at : latest), tag_(order << slot_bits | slot) {}

  [[nodiscard]] Instant at() const { return at_; }
  [[nodiscard]] std::uint32_t slot() const { return tag_ & ((1U << slot_bits) - 1); }
  bool operator==(const HeapEntry&) const = default;

  // Without a branch, which would be mispredicted half the time. Orders wrap, so a tie is broken
  // rightly if fewer than 2^35 timers were set between the two.
  bool operator<(const HeapEntry& other) const {
    return at_ < other.at_ + Duration{static_cast<Duration::rep>((tag_ - other.tag_) >> 63)};
  }

 private:
  static constexpr Instant latest = Instant::max() - Duration{3};

  Instant at_ = Instant::max() - Duration{1};
  std::uint64_t tag_ = 0;
};

/// A 4-ary array heap in which the children of each entry share one cache line.
class DeadlineHeap {
 public:
  using Family = std::array<HeapEntry, 4>;

  [[nodiscard]] bool empty() const { return end_ == root; }
  [[nodiscard]] const HeapEntry& top() const { return lines_[0].family[root]; }

  void push(HeapEntry entry);

  void pop() {
    const HeapEntry last = std::exchange(at(--end_), HeapEntry{});
    if (empty()) return;
    // The last entry belongs near the bottom, so the hole goes all the way down first.
    std::size_t hole = root;
    while (line_below(hole) * 4 < end_) {
      const std::size_t child = least_in(line_below(hole));
      at(hole) = at(child);
      hole = child;
    }
    rise(hole, last);
  }

  void replace_top(HeapEntry entry) {
    std::size_t hole = root;
    while (line_below(hole) * 4 < end_) {
      const std::size_t child = least_in(line_below(hole));
      if (entry < at(child)) break;
      at(hole) = at(child);
      hole = child;
    }
    at(hole) = entry;
  }

  /// Puts what `replacement` gives, if anything, in the place of each entry.
  template <class Replacement>
  void replace_each(Replacement replacement) {
    const std::size_t former_end = std::exchange(end_, root);
    for (std::size_t index = root; index < former_end; ++index) {
      if (const auto entry = replacement(std::exchange(at(index), HeapEntry{})))
        rise(end_++, *entry);
    }
  }

 private:
  struct alignas(64) Line {
    Family family;
  };
  static constexpr std::size_t root = 3;

  static std::size_t line_below(std::size_t index) { return index - 2; }
  static std::size_t parent_of(std::size_t index) { return (index / 4) + 2; }
  HeapEntry& at(std::size_t index) { return lines_[index / 4].family[index % 4]; }

  std::size_t least_in(std::size_t line) {
    const std::size_t below = line_below(line * 4);
    if (below + 3 < lines_.size()) {
      for (std::size_t next = below; next < below + 4; ++next) __builtin_prefetch(&lines_[next]);
    }
    const Family& family = lines_[line].family;
    // Six comparisons side by side are quicker than three that wait for each other.
    const auto less = [&family](int one, int other) -> std::size_t {
      return family[one] < family[other];
    };
    const std::size_t is_right = (less(2, 0) & less(2, 1)) | (less(3, 0) & less(3, 1));
    return (line * 4) + (2 * is_right) + ((less(3, 2) & is_right) | (less(1, 0) & ~is_right));
  }

  void rise(std::size_t hole, HeapEntry entry) {
    for (; hole > root && entry < at(parent_of(hole)); hole = parent_of(hole)) {
      at(hole) = at(parent_of(hole));
    }
    at(hole) = entry;
  }

  std::vector<Line> lines_{1};
  std::size_t end_ = root;
};

inline void DeadlineHeap::push(HeapEntry entry) {
  if (end_ == lines_.size() * 4) lines_.emplace_back();
  rise(end_++, entry);
}

}  // namespace troupe::detail
