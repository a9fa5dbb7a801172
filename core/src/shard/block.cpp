#include "troupe/core/shard/block.hpp"

#include "prefetch.hpp"
#include "troupe/core/shard/parts.hpp"

namespace troupe::detail {

namespace {

constexpr std::size_t line_bytes = 64;

}  // namespace

void Block::prefetch_records() {
  const std::byte* last = end;
  for (auto* line = reinterpret_cast<std::byte*>(this) + line_bytes; line < last;
       line += line_bytes) {
    __builtin_prefetch(line);
  }
}

void Block::prefetch_for_writing(std::size_t length) {
  for (std::size_t offset = 0; offset < length; offset += line_bytes) {
    prefetch_line_for_writing(reinterpret_cast<std::byte*>(this) + offset);
  }
}

void discard_records(std::byte* first, const std::byte* end) noexcept {
  while (first != end) {
    Record& record = record_at(first);
    const RecordType& type = *record.type;
    if (type.kind == RecordKind::message) report_dead_letter(type.activity);
    type.discard(record);
    first += type.size;
  }
}

void BlockQueue::discard() noexcept {
  while (!empty()) {
    Block* block = pop_front();
    discard_records(block->records, block->end);
    delete block;
  }
}

}  // namespace troupe::detail
