#include "troupe/actors/stage/stash.hpp"

#include "troupe/actors/stage/extras.hpp"

namespace troupe::detail {

void stash_record(Cell& cell, Record& record) noexcept {
  extras_of(cell).stash.push_back(record);
  weigh_mailbox(cell);
}

void unstash(Cell& cell) noexcept {
  if (cell.extras == nullptr || cell.extras->stash.empty()) return;
  cell.extras->mailbox.prepend(cell.extras->stash);
  cell.close();
}

}  // namespace troupe::detail
