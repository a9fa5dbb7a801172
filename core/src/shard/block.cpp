#include "troupe/core/shard/block.hpp"

#include "troupe/core/shard/parts.hpp"

namespace troupe::detail {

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
