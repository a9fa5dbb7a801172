#pragma once

namespace troupe::detail {

/// Takes a cache line from another core in one trip, where reading and then writing it needs two.
inline void prefetch_line_for_writing(const void* line) {
#ifdef __x86_64__
  // Every x86-64 has it or ignores it, but compilers emit it only under -march.
  asm volatile("prefetchw (%0)" : : "r"(line));
#else
  __builtin_prefetch(line, 1);
#endif
}

}  // namespace troupe::detail
