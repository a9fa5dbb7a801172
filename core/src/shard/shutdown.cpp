#include "troupe/core/shard/shutdown.hpp"

#include <utility>

#include "troupe/core/shard/port.hpp"

namespace troupe::detail {

void Shutdown::begin(Instant deadline) {
  const std::lock_guard lock{mutex_};
  if (phase_ != Phase::running) return;
  deadline_ = deadline;
  for (unsigned shard = 0; shard < reports_.size(); ++shard) {
    Port::at(first_port_ + shard).admit(Port::Admission::shutting_down);
  }
  enter(Phase::draining);
}

std::vector<std::string> Shutdown::give_up() {
  const std::lock_guard lock{mutex_};
  std::vector<std::string> holders;
  holders.reserve(reports_.size());
  for (const Report& report : reports_) holders.push_back(report.held_by);
  enter(Phase::done);
  return holders;
}

Shutdown::Round Shutdown::round() const {
  const std::lock_guard lock{mutex_};
  return {phase_, round_number()};
}

Instant Shutdown::deadline() const {
  const std::lock_guard lock{mutex_};
  return deadline_;
}

void Shutdown::report_idle(unsigned shard, Report report) {
  const std::lock_guard lock{mutex_};
  reports_[shard] = std::move(report);
  std::int64_t blocks_under_way = 0;
  bool needs_another_round = false;
  for (std::uint32_t port = first_port_; const Report& each : reports_) {
    if (each.round != round_number() || !each.held_by.empty()) return;
    if (Port::at(port++).has_records()) return;
    blocks_under_way += each.block_balance;
    needs_another_round |= each.needs_another_round;
  }
  if (blocks_under_way != 0 || phase_ == Phase::done) return;
  const bool repeats = phase_ == Phase::stopping && needs_another_round;
  enter(repeats ? phase_ : static_cast<Phase>(static_cast<int>(phase_) + 1));
}

void Shutdown::report_busy(unsigned shard) {
  const std::lock_guard lock{mutex_};
  reports_[shard].round = 0;
}

void Shutdown::enter(Phase phase) {
  phase_ = phase;
  round_number_.fetch_add(1, std::memory_order_release);
  for (unsigned shard = 0; shard < reports_.size(); ++shard) Port::at(first_port_ + shard).ring();
}

}  // namespace troupe::detail
