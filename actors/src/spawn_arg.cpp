#include "troupe/actors/stage/spawn_arg.hpp"

#include <cstring>
#include <new>

#include "troupe/actors/stage/extras.hpp"

namespace troupe::detail {

std::shared_ptr<const void> copy_array(const void* first, std::size_t bytes,
                                       std::size_t alignment) {
  const std::align_val_t aligned{alignment};
  auto* copy = static_cast<std::byte*>(::operator new(bytes + alignment, aligned));
  std::memcpy(copy, first, bytes);
  std::memset(copy + bytes, 0, alignment);
  return {copy, [aligned](std::byte* memory) { ::operator delete(memory, aligned); }};
}

void keep_for_life(Cell& cell, std::shared_ptr<const void> memory) {
  extras_of(cell).kept_arguments.push_front(std::move(memory));
}

}  // namespace troupe::detail
