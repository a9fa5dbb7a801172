#include "borrowed.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "troupe/core/shard/shard.hpp"

namespace troupe::detail {
namespace {

// Each free is compared with all of them.
constexpr std::size_t max_watched_loans = 32;

template <class Visit>
void for_each_referent(GivenTask task, Visit visit) {
  std::ranges::for_each(task.frame->borrowed, visit);
  if (!task.frame->has_unlisted_closure) return;
  // The frame was zeroed, and the task has not begun, so no word in it is stale.
  const auto* frame = static_cast<const std::byte*>(task.address);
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

void BorrowedMemory::check(GivenTask task, bool& dangles) {
  if (task.frame == nullptr) return;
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
