#include "borrowed.hpp"

#include <cstdint>
#include <cstring>

#include "troupe/actors/stage/stage.hpp"
#include "troupe/core/shard/shard.hpp"

namespace troupe::detail {
namespace {

// Each free is compared with all of them.
constexpr std::size_t max_watched_loans = 32;

// Tasks that were given to tasks, as by `when_all`, are followed this far.
constexpr int max_nesting = 8;

template <class Visit>
void for_each_referent(const TaskFrame* task, const Visit& visit, int nesting = 0) {
  if (task == nullptr || task->list_borrowed == nullptr || nesting > max_nesting) return;
  Borrowed borrowed = task->list_borrowed(*task);
  for (const void* referent : borrowed.referents) {
    if ((borrowed.task_parameters & 1) != 0) {
      for_each_referent(static_cast<const TaskFrame*>(referent), visit, nesting + 1);
    } else {
      visit(referent);
    }
    borrowed.task_parameters >>= 1;
  }
  if (borrowed.frame_to_search == nullptr) return;
  // The frame was zeroed, and the task has not begun, so no word in it is stale.
  const auto* frame = static_cast<const std::byte*>(borrowed.frame_to_search);
  for (std::size_t at = 0; at < frame_capacity(frame); at += sizeof(void*)) {
    const void* word = nullptr;
    std::memcpy(static_cast<void*>(&word), frame + at, sizeof word);
    visit(word);
  }
}

}  // namespace

Misuse BorrowedMemory::dangling_error() {
  return Misuse(
      "start() was given a task that refers to a local, a temporary or a message, which is gone "
      "before the task begins; have the task take it by value, or give start() the lambda itself "
      "rather than what calling it returns");
}

void BorrowedMemory::check(const TaskFrame* task, bool& dangles) {
  for_each_referent(task, [&](const void* address) {
    if (address == nullptr || address == this_stage().running->object) return;
    if (here->shard->is_short_lived(address)) throw dangling_error();
    if (loans_.size() < max_watched_loans) loans_.push_back({address, &dangles});
  });
  here->reports_frees = !loans_.empty();
}

void BorrowedMemory::on_freed(std::span<const std::byte> memory) noexcept {
  const auto first = reinterpret_cast<std::uintptr_t>(memory.data());
  for (const Loan& loan : loans_) {
    if (reinterpret_cast<std::uintptr_t>(loan.address) - first < memory.size()) {
      *loan.dangles = true;
    }
  }
}

void BorrowedMemory::stop_watching() noexcept {
  loans_.clear();
  here->reports_frees = false;
}

}  // namespace troupe::detail
