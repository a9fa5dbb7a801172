#include "nursery.hpp"

#include <utility>

#include "company.hpp"

namespace troupe::detail {
namespace {

constexpr int builds_per_round = 64;
// A line of descent with no end would starve the requests behind it, so now and then the oldest
// goes first.
constexpr unsigned rounds_between_rotations = 1024;

}  // namespace

void Nursery::on_built() noexcept {
  if (newborn_.empty()) return;
  waiting_.prepend(newborn_);
  if (!is_building_) build_some();
}

void Nursery::build_some() noexcept {
  is_building_ = true;
  for (int left = builds_per_round; left > 0 && !waiting_.empty(); --left) {
    waiting_.consume_first(&run_record);
  }
  is_building_ = false;
  if (++rounds_ % rounds_between_rotations == 0) waiting_.move_last_to_front();
  if (waiting_.empty() || std::exchange(is_round_queued_, true)) return;
  post_call(port_id(here->port), [this] {
    is_round_queued_ = false;
    build_some();
  });
}

void* place_for_newborn(std::size_t record_bytes) noexcept {
  Company& company = this_company();
  --company.room_for_newborn;
  return company.nursery.reserve(record_bytes);
}

void build_newborn() noexcept {
  Company& company = this_company();
  company.room_for_newborn = 0;
  company.nursery.on_built();
}

}  // namespace troupe::detail
