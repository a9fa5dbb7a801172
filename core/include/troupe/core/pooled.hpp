#pragma once

#include <cstddef>
#include <new>

#include "troupe/core/context.hpp"

namespace troupe::detail {

// Small objects come from the global allocator through a bounded cache on each shard. So any thread
// may free them, and memory goes back after a burst. Classes end 8 bytes past a multiple of 16,
// which is what common allocators hand out anyway.

constexpr std::size_t size_class_of(std::size_t size) { return (size + 7) / 16; }
constexpr std::size_t bytes_in_class(std::size_t index) { return (index * 16) + 8; }

inline void* allocate(std::size_t size) {
  const std::size_t index = size_class_of(size);
  if (index < Context::size_classes) {
    SizeClass& spare = here->spare_memory[index];
    if (void* memory = spare.first) {
      spare.first = *static_cast<void**>(memory);
      ++spare.room;
      return memory;
    }
  }
  return ::operator new(bytes_in_class(index));
}

inline void deallocate(void* memory, std::size_t size) noexcept {
  const std::size_t index = size_class_of(size);
  if (index >= Context::size_classes || here->spare_memory[index].room == 0) {
    ::operator delete(memory);
    return;
  }
  SizeClass& spare = here->spare_memory[index];
  ::new (memory) void*(spare.first);
  spare.first = memory;
  --spare.room;
}

/// Derive from this to have `new` and `delete` use the shard's cache.
struct Pooled {
  static void* operator new(std::size_t size) { return allocate(size); }
  static void operator delete(void* memory, std::size_t size) noexcept { deallocate(memory, size); }

  static void* operator new(std::size_t size, std::align_val_t alignment) {
    return ::operator new(size, alignment);
  }
  static void operator delete(void* memory, std::align_val_t alignment) noexcept {
    ::operator delete(memory, alignment);
  }
};

}  // namespace troupe::detail
