#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <vector>

#include "borrowed.hpp"
#include "nursery.hpp"
#include "overload.hpp"
#include "push_pace.hpp"
#include "slots.hpp"
#include "troupe/actors/stage/coroutine.hpp"
#include "troupe/actors/stage/extras.hpp"
#include "troupe/actors/stage/system.hpp"

namespace troupe::detail {

/// All the actors of one shard: the whole of which `Stage` is the visible part.
struct Company final : Stage {
  Company(System& owner, Shard& shard, unsigned index);
  ~Company() override;

  /// Calls `visit` with each cell that holds an actor or waits for one.
  template <class Visit>
  void for_each_actor(Visit visit) const {
    for (std::uint32_t slot = 0, count = lender.slot_count(); slot < count; ++slot) {
      Cell& cell = *cells.at(slot);
      if (cell.state != CellState::vacant || cell.extras != nullptr) visit(cell);
    }
  }

  void free_cell(Cell& cell);

  bool intercept(Record& record) noexcept override { return overload.intercept(running, record); }
  void on_congestion(unsigned bottleneck) noexcept override {
    overload.on_congestion(running, bottleneck);
  }
  void on_relief(unsigned bottleneck) noexcept override { overload.on_relief(bottleneck); }
  void on_forked() noexcept override {
    if (running != nullptr) running->close();  // so that it is settled, which checks
  }
  void on_freed(std::span<const std::byte> memory) noexcept override { borrowed.on_freed(memory); }
  [[nodiscard]] std::string_view running_name() const noexcept override;

  void on_phase(Phase entered) override;
  [[nodiscard]] std::optional<std::string> holds_shutdown(Instant deadline) const override;
  [[nodiscard]] bool needs_another_stopping_round() const override;

  struct Failure {
    Id actor;
    std::exception_ptr error;
    bool had_started;
  };

  System& system;
  SlotLender& lender;
  Overload overload;
  std::vector<std::vector<Id>> leased;  ///< by shard
  std::vector<Id>& own_ids;
  unsigned last_shard_spawned_on;
  List<Coroutine, Stage> suspended_handlers;
  std::deque<Failure> recent_failures;
  Nursery nursery;
  BorrowedMemory borrowed;
  List<Deferred> yielding;  ///< pushes that wait for the lane to come round
  PushPace push_pace;
  Phase phase = Phase::running;
  bool has_actors_to_tell = false;  ///< some were built after this round of `Stopping` began
  std::uint64_t failures = 0;
  std::uint64_t restarts = 0;
};

inline Company& this_company() { return static_cast<Company&>(this_stage()); }

/// Makes `cell` the running actor for a while. For code that runs outside `run_step`.
class Running {
 public:
  explicit Running(Cell* cell) : former_(std::exchange(this_stage().running, cell)) {}
  Running(const Running&) = delete;
  ~Running() { this_stage().running = former_; }

 private:
  Cell* former_;
};

/// Runs a record that has waited outside the lanes.
inline void run_record(Record& record) noexcept {
  here->activity.store(&record.type->activity, std::memory_order_relaxed);
  record.type->run(record, here->resident);
}

/// Tells the watchers that the constructor and `Started` have succeeded.
void mark_started(Cell& cell) noexcept;
/// Runs the actor's `Stopping`, if it has one and has not had it. The gate must be open.
void tell_stopping(Cell& cell) noexcept;
bool is_stop_request(const Record& record);
void cancel_handler(Cell& cell) noexcept;

}  // namespace troupe::detail
