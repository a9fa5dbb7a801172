#pragma once

// What becomes of runtimes when the program around them calls `fork` or `exit`.

#include <string_view>

#include "troupe/core/context.hpp"

namespace troupe::detail {

/// Lives for as long as a shard's or the pool's thread runs the program's code. If that code calls
/// `exit`, all shards and pools come to rest before any static object is destroyed.
class RuntimeThread {
 public:
  RuntimeThread();
  RuntimeThread(const RuntimeThread&) = delete;
  ~RuntimeThread();

  /// For the pool, between jobs. It does not return in a forked child, nor once `exit` has begun.
  static void checkpoint() noexcept;
};

/// Whether a `RuntimeThread` has called `exit`.
bool is_exiting();

/// From now on, a forked child disowns the runtimes that it inherits.
void watch_for_forks();

inline constexpr std::string_view fork_advice =
    "the runtime's threads stayed in the parent process; make the Runtime after fork(), or start "
    "programs with net::Process";

[[noreturn]] void end_forked_child() noexcept;

/// A child that went on with its parent's loop would do the parent's work again, on its sockets.
inline void require_own_process(const Context& shard) noexcept {
  if (shard.shard_count == 0) [[unlikely]] {
    end_forked_child();
  }
}

// Each system defines the rest.

/// `hook` runs in each child that `fork` makes, on its only thread.
void call_in_forked_children(void (*hook)());
/// `hook` runs when this thread ends or calls `exit`, ahead of the destructors of static objects.
void call_when_thread_exits(void (*hook)());

/// Opens the null device on those of descriptors 0 to 2 that are closed, so that nothing else
/// takes their numbers and gets what the program prints.
void fill_standard_streams();
/// It raises no signal if the reader has gone.
void write_standard_error(std::string_view text);

}  // namespace troupe::detail
