#include "troupe/actors/stage/spawn_arg.hpp"

#include <cstring>

#include "troupe/actors/stage/extras.hpp"

namespace troupe::detail {

std::shared_ptr<const void> copy_bytes(const void* first, std::size_t count) {
  auto copy = std::make_shared<char32_t[]>((count / sizeof(char32_t)) + 2);
  std::memcpy(copy.get(), first, count);
  return copy;
}

void keep_for_life(Cell& cell, std::shared_ptr<const void> memory) {
  extras_of(cell).kept_arguments.push_front(std::move(memory));
}

}  // namespace troupe::detail
