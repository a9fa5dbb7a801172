#include "troupe/core/bytes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <new>

namespace troupe {
namespace detail {
namespace {

/// Each thread keeps some freed blocks, by power of two, so steady traffic allocates nothing.
struct SpareByteBlocks {
  static constexpr std::size_t min_capacity = 64;
  static constexpr std::size_t max_capacity = std::size_t{128} * 1024;
  static constexpr std::size_t max_bytes = std::size_t{2} * 1024 * 1024;

  struct Link {
    Link* next;
  };

  Link*& list_for(std::size_t capacity) { return lists[std::countr_zero(capacity)]; }

  std::array<Link*, std::bit_width(max_capacity)> lists{};
  std::size_t room = 0;
  bool opened = false;
};

// It has no destructor, so Bytes that are destroyed late in a thread's exit can still consult it.
constinit thread_local SpareByteBlocks spare_byte_blocks;

struct SpareByteBlocksOwner {
  SpareByteBlocksOwner() {
    spare_byte_blocks.opened = true;
    spare_byte_blocks.room = SpareByteBlocks::max_bytes;
  }
  ~SpareByteBlocksOwner() {
    spare_byte_blocks.room = 0;
    for (auto*& list : spare_byte_blocks.lists) {
      while (list != nullptr) ::operator delete(std::exchange(list, list->next));
    }
  }
};

}  // namespace

ByteBlock* ByteBlock::make(std::size_t min_capacity) {
  std::size_t capacity = min_capacity;
  if (capacity <= SpareByteBlocks::max_capacity) {
    SpareByteBlocks& spare = spare_byte_blocks;
    capacity = std::bit_ceil(std::max(capacity, SpareByteBlocks::min_capacity));
    if (auto*& list = spare.list_for(capacity); list != nullptr) {
      spare.room += capacity;
      return new (std::exchange(list, list->next)) ByteBlock{1, capacity};
    }
    if (!spare.opened) {
      thread_local const SpareByteBlocksOwner owner;
    }
  }
  return new (::operator new(sizeof(ByteBlock) + capacity)) ByteBlock{1, capacity};
}

void ByteBlock::release() noexcept {
  // A sole owner races with nobody, and can skip the locked instruction.
  if (references.load(std::memory_order_acquire) != 1 &&
      references.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  SpareByteBlocks& spare = spare_byte_blocks;
  if (capacity > std::min(SpareByteBlocks::max_capacity, spare.room)) {
    ::operator delete(this);
    return;
  }
  spare.room -= capacity;
  auto*& list = spare.list_for(capacity);
  list = new (this) SpareByteBlocks::Link{list};
}

}  // namespace detail

Bytes::Bytes(std::string_view bytes) {
  if (bytes.empty()) return;
  block_ = detail::ByteBlock::make(bytes.size());
  std::memcpy(block_->bytes(), bytes.data(), bytes.size());
  view_ = {block_->bytes(), bytes.size()};
}

void ByteBuffer::append(std::string_view bytes) {
  if (bytes.empty()) return;
  std::memcpy(prepare(bytes.size()), bytes.data(), bytes.size());
  commit(bytes.size());
}

char* ByteBuffer::prepare(std::size_t count) {
  // What was taken lies before our bytes, so nobody else sees the room after them.
  if (detail::ByteBlock* block = bytes_.block_) {
    const auto used = static_cast<std::size_t>(bytes_.data() - block->bytes()) + size();
    if (count <= block->capacity - used) return block->bytes() + used;
  }
  detail::ByteBlock* larger = detail::ByteBlock::make(size() + std::max(size(), count));
  char* room = std::copy(bytes_.begin(), bytes_.end(), larger->bytes());
  bytes_ = Bytes{larger, {larger->bytes(), size()}};
  return room;
}

Bytes ByteBuffer::take(std::size_t count) {
  if (count >= size()) return take();
  Bytes front = bytes_.slice(0, count);
  bytes_.remove_prefix(count);
  return front;
}

void ByteBuffer::discard(std::size_t count) noexcept {
  if (count >= size()) {
    bytes_ = {};
  } else {
    bytes_.remove_prefix(count);
  }
}

}  // namespace troupe
