#include "troupe/core/pooled.hpp"

#include <algorithm>
#include <bit>
#include <memory>

#include "troupe/core/resident.hpp"

namespace troupe::detail {
namespace {

// It lies just ahead of the frame.
struct FrameHeader {
  void* allocation;
  std::size_t capacity;
};

const FrameHeader& header_of(const void* frame) {
  return static_cast<const FrameHeader*>(frame)[-1];
}

}  // namespace

void* new_frame(std::size_t size) {
  // A frame begins with the compiler's own fields, so it is at least twice any member's alignment.
  constexpr std::size_t max_alignment = 4096;
  const std::size_t alignment = std::clamp(std::bit_floor(size / 2), sizeof(void*), max_alignment);
  std::size_t space = size + alignment - sizeof(void*);
  auto* whole = static_cast<FrameHeader*>(::operator new(sizeof(FrameHeader) + space));
  void* frame = whole + 1;
  std::align(alignment, size, frame, space);
  ::new (static_cast<FrameHeader*>(frame) - 1) FrameHeader{whole, size};
  return frame;
}

void delete_frame(void* frame) noexcept { ::operator delete(header_of(frame).allocation); }

std::size_t frame_capacity(const void* frame) noexcept { return header_of(frame).capacity; }

void report_freed(const void* memory, std::size_t size) noexcept {
  here->resident->on_freed({static_cast<const std::byte*>(memory), size});
}

}  // namespace troupe::detail
