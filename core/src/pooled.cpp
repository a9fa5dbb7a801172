#include "troupe/core/pooled.hpp"

#include <algorithm>
#include <bit>
#include <memory>

namespace troupe::detail {

// The address of the whole allocation is kept just ahead of the frame.
void* new_frame(std::size_t size) {
  // A frame begins with the compiler's own fields, so it is at least twice any member's alignment.
  constexpr std::size_t max_alignment = 4096;
  const std::size_t alignment = std::clamp(std::bit_floor(size / 2), sizeof(void*), max_alignment);
  std::size_t space = size + alignment - sizeof(void*);
  auto* whole = static_cast<void**>(::operator new(sizeof(void*) + space));
  void* frame = whole + 1;
  std::align(alignment, size, frame, space);
  static_cast<void**>(frame)[-1] = whole;
  return frame;
}

void delete_frame(void* frame) noexcept { ::operator delete(static_cast<void**>(frame)[-1]); }

}  // namespace troupe::detail
