#include "allocation_counter.hpp"

#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::int64_t> allocation_count = 0;
std::atomic<std::int64_t> live_byte_count = 0;

void* counted(void* memory) {
  if (memory == nullptr) throw std::bad_alloc{};
  ++allocation_count;
  live_byte_count += static_cast<std::int64_t>(malloc_usable_size(memory));
  return memory;
}

}  // namespace

std::int64_t costs::allocations() { return allocation_count; }
std::int64_t costs::live_bytes() { return live_byte_count; }

void* operator new(std::size_t size) { return counted(std::malloc(size)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted(memalign(static_cast<std::size_t>(alignment), size));
}
void operator delete(void* memory) noexcept {
  live_byte_count -= static_cast<std::int64_t>(malloc_usable_size(memory));
  std::free(memory);
}
void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { operator delete(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept {
  operator delete(memory);
}
