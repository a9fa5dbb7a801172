#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "troupe/core/activity.hpp"
#include "troupe/core/id.hpp"
#include "troupe/timers/alarm.hpp"

namespace troupe {
namespace detail {

struct Block;
class Resident;
class Shard;
class Strand;

/// The free space in the block that is being filled for one shard.
struct Lane {
  std::byte* cursor = nullptr;
  std::byte* limit = nullptr;  ///< null sends every record down the slow path
};

/// Freed memory of one size, kept for reuse.
struct SizeClass {
  void* first = nullptr;
  std::size_t room = 0;
};

/// The part of a shard that inline code needs. Only that shard's thread touches it, except to read
/// `activity`. All other threads share one blank context, which is never written.
struct Context {
  static constexpr std::size_t size_classes = 64;
  using Spares = std::array<SizeClass, size_classes>;

  Shard* shard = nullptr;
  Resident* resident = nullptr;
  AlarmHeap* alarms = nullptr;
  Strand* strand = nullptr;  ///< whose coroutine is running
  std::atomic<const Activity*> activity = nullptr;
  std::uint32_t port = 0;
  std::uint32_t first_port = 0;
  std::uint32_t shard_count = 0;         ///< also zero in a child that this shard has forked
  bool reports_frees = false;            ///< see `note_freed`
  const Block* running_block = nullptr;  ///< holds the record that is being run
  const void* stack_top = nullptr;       ///< the loop's frames, and all that it calls, lie below
  Spares spare_memory{};
  std::array<Lane, max_shards> lanes{};
  Spares spare_frames{};
};

/// Never null.
extern constinit thread_local Context* here;

[[noreturn]] void throw_outside_runtime(const char* call);

/// Throws `Misuse`, naming `call`, on a thread that is not a shard.
inline Context& shard_context(const char* call) {
  if (here->shard_count == 0) [[unlikely]] {
    throw_outside_runtime(call);
  }
  return *here;
}

/// Where to post a record that is for a shard itself.
inline Id port_id(std::uint32_t port) { return Id{port, 0, 0}; }

}  // namespace detail

/// From 0 to `shard_count() - 1`.
inline unsigned this_shard() {
  return detail::shard_context("this_shard()").port - detail::here->first_port;
}

inline unsigned shard_count() { return detail::shard_context("shard_count()").shard_count; }

/// The shard's clock, which is virtual under simulation. On other threads, the steady clock.
Instant now();

}  // namespace troupe
