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

/// Null if it has none of this size.
[[gnu::always_inline]] inline void* take_spare(Context::Spares& spares, std::size_t size) {
  const std::size_t index = size_class_of(size);
  if (index >= Context::size_classes) return nullptr;
  SizeClass& spare = spares[index];
  void* memory = spare.first;
  if (memory != nullptr) {
    spare.first = *static_cast<void**>(memory);
    ++spare.room;
  }
  return memory;
}

void report_freed(const void* memory, std::size_t size) noexcept;

/// For memory that a task which has just been started might refer to.
[[gnu::always_inline]] inline void note_freed(const void* memory, std::size_t size) noexcept {
  if (here->reports_frees) [[unlikely]] {
    report_freed(memory, size);
  }
}

/// Returns false if it has no room.
[[gnu::always_inline]] inline bool keep_spare(Context::Spares& spares, void* memory,
                                              std::size_t size) {
  note_freed(memory, size);
  const std::size_t index = size_class_of(size);
  if (index >= Context::size_classes || spares[index].room == 0) return false;
  SizeClass& spare = spares[index];
  ::new (memory) void*(spare.first);
  spare.first = memory;
  --spare.room;
  return true;
}

inline void* allocate(std::size_t size) {
  void* spare = take_spare(here->spare_memory, size);
  return spare != nullptr ? spare : ::operator new(bytes_in_class(size_class_of(size)));
}

inline void deallocate(void* memory, std::size_t size) noexcept {
  if (!keep_spare(here->spare_memory, memory, size)) ::operator delete(memory);
}

// Compilers lay out a coroutine's frame as if it were aligned for all that it holds, but ask only
// for its size. So frames are aligned for whatever could fit in them, and have their own cache.

void* new_frame(std::size_t size);
void delete_frame(void* frame) noexcept;
/// The size that `new_frame` was given.
std::size_t frame_capacity(const void* frame) noexcept;

inline void* allocate_frame(std::size_t size) {
  void* spare = take_spare(here->spare_frames, size);
  return spare != nullptr ? spare : new_frame(bytes_in_class(size_class_of(size)));
}

inline void deallocate_frame(void* frame, std::size_t size) noexcept {
  if (!keep_spare(here->spare_frames, frame, size)) delete_frame(frame);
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
