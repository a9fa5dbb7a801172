#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "troupe/core/service.hpp"
#include "troupe/core/shard/block.hpp"

namespace troupe::detail {

/// Where any thread can reach a shard: to wake it, or to leave it a record. Ports are static and
/// never destroyed, so that racing a runtime's end, or coming after it, is safe.
class Port {
 public:
  enum class Admission : std::uint8_t {
    closed,
    shutting_down,  ///< control records, and whatever pool jobs send
    open,
  };

  static Port& at(std::uint32_t number);

  void admit(Admission admission);
  /// Both are for a forked child, while it has one thread. A disowned port takes nothing again.
  static void renew_locks();
  void disown() { is_inherited_ = true; }
  [[nodiscard]] bool is_inherited() const { return is_inherited_; }

  /// Ends the life of `record`, by moving it in or by discarding it.
  void post(Record& record) noexcept;
  [[nodiscard]] bool has_records() const { return has_records_.load(std::memory_order_acquire); }
  void take_records(BlockQueue& into);

  /// Call it after leaving work for the shard. It makes a system call only if the shard sleeps.
  void ring() noexcept;
  void set_driver(Driver* driver);
  /// After announcing sleep, the shard looks for work once more before it sleeps.
  void announce_sleep() noexcept;
  void announce_waking() noexcept { is_sleeping_.store(false, std::memory_order_relaxed); }
  [[nodiscard]] bool is_sleeping() const { return is_sleeping_.load(std::memory_order_relaxed); }

  /// Whether the last ring that woke the shard came from the core that the caller is on.
  bool was_woken_from_this_core();

  /// A hint that the shard has nothing to do, and would rather have a part-filled block.
  void set_hungry(bool is_hungry) { is_hungry_.store(is_hungry, std::memory_order_relaxed); }
  [[nodiscard]] bool is_hungry() const { return is_hungry_.load(std::memory_order_relaxed); }

 private:
  enum class Arrival : std::uint8_t { refused, first, later };
  Arrival try_append(Record& record);

  // Three cache lines, so that what senders read is not written while the shard is awake.
  alignas(64) std::atomic<bool> is_sleeping_ = false;
  alignas(64) std::atomic<bool> is_hungry_ = false;
  alignas(64) std::atomic<bool> has_records_ = false;
  Admission admission_ = Admission::closed;
  bool is_inherited_ = false;
  Driver* driver_ = nullptr;
  std::optional<unsigned> waker_core_;
  BlockQueue records_;
};

}  // namespace troupe::detail
