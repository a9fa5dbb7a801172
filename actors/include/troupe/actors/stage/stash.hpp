#pragma once

#include <utility>

#include "troupe/actors/stage/handler.hpp"

namespace troupe::detail {

/// Moves `record` into the stash, which ends its life.
void stash_record(Cell& cell, Record& record) noexcept;
void unstash(Cell& cell) noexcept;

template <class Step, class... Args>
void stash_step(Cell& cell, Args&&... args) {
  stash_record(cell, *LooseRecord<Step>{step_type<Step>, cell.id(),
                                        Envelope<Step>::pack(std::forward<Args>(args)...)});
}

}  // namespace troupe::detail
