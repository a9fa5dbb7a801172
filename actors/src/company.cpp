// Ids, and the part that a shard's actors play in shutdown.

#include "company.hpp"

#include <fmt/format.h>

#include "troupe/actors/lifecycle.hpp"
#include "troupe/core/log.hpp"

namespace troupe::detail {
namespace {

constexpr std::size_t max_own_ids = 512;

struct ShutdownNotice {
  static constexpr Activity activity{"an actor", "troupe::Stopping"};
  static constexpr RecordKind kind = RecordKind::event;
  void operator()(Cell& cell) const { tell_stopping(cell); }
};

}  // namespace

Company::Company(System& owner, Shard& shard, unsigned index)
    : system(owner),
      lender(owner.lender(index)),
      overload(shard.router()),
      leased(owner.group().size()),
      own_ids(leased[index]),
      last_shard_spawned_on(index) {
  lender.publish_to(&cells);
}

Company::~Company() { lender.publish_to(nullptr); }

Id lease_id(unsigned shard) {
  const unsigned count = shard_context("spawn_on()").shard_count;
  Company& company = this_company();
  if (shard >= count) [[unlikely]] {
    if (shard != next_shard_in_turn) {
      throw Misuse(fmt::format("there is no shard {}: this runtime has {}, numbered from 0",
                               static_cast<int>(shard), count));
    }
    shard = company.last_shard_spawned_on = (company.last_shard_spawned_on + 1) % count;
  }
  std::vector<Id>& ids = company.leased[shard];
  if (ids.empty()) company.system.lender(shard).lend(ids);
  const Id id = ids.back();
  ids.pop_back();
  return id;
}

void Company::free_cell(Cell& cell) {
  constexpr std::uint32_t last_generation = (1U << Id::generation_bits) - 1;
  const Id old = cell.id();
  const Id next{old.port(), old.slot(), old.generation() + 1};
  cell = Cell{.gate = next.bits() ^ Cell::closed_bit, .life = cell.life, .is_closed = true};
  // The last generation is never lent: the slot has retired.
  if (next.generation() == last_generation) return;
  if (next.generation() % ShardGroup::generation_stride == 0) {
    lender.rest(next);
    return;
  }
  own_ids.push_back(next);
  if (own_ids.size() > max_own_ids) lender.take_back(own_ids, max_own_ids / 2);
}

std::string_view Company::running_name() const noexcept {
  return running != nullptr && !is_app(*running) ? running->type->name : "";
}

void Company::on_phase(Phase entered) {
  const bool is_repeat = std::exchange(phase, entered) == entered;
  if (entered == Phase::destroying) {
    for_each_actor([](Cell& cell) { finish(cell, nullptr); });
    overload.discard_held();
    nursery.discard();
  }
  if (entered != Phase::stopping) return;

  has_actors_to_tell = false;
  for_each_actor([is_repeat](Cell& cell) {
    if (cell.state != CellState::alive) return;
    // All is quiet and every actor has had its chance, so what this handler awaits will not come.
    if (is_repeat && cell.extras != nullptr && cell.extras->handler != nullptr) {
      const Coroutine& handler = *cell.extras->handler;
      log::warning("shutdown cancels {} handling {}, which waits for {}", handler.activity().actor,
                   handler.activity().message, handler.describe_wait());
      cancel_handler(cell);
      settle(cell);
    }
    if (cell.state == CellState::alive && cell.type->stopping != nullptr &&
        !cell.is_stopping_queued) {
      cell.is_stopping_queued = true;
      post_step<ShutdownNotice>(cell.id());
    }
  });
}

std::optional<std::string> Company::holds_shutdown(Instant deadline) const {
  // A handler that sleeps in a loop would otherwise leave no time for the phases that follow.
  const Duration reserve =
      system.options().shutdown_timeout.length() / (phase == Phase::draining ? 5 : 10);
  for (const Coroutine& handler : suspended_handlers) {
    for (const Waiter& wait : handler.waits()) {
      if (!wait.holds_shutdown(deadline - reserve)) continue;
      return fmt::format("{} handling {}, which waits for {}", handler.activity().actor,
                         handler.activity().message, wait.describe());
    }
  }
  return std::nullopt;
}

bool Company::needs_another_stopping_round() const {
  if (has_actors_to_tell) return true;
  for (const Coroutine& handler : suspended_handlers) {
    if (!handler.cell().extras->mailbox.empty()) return true;
  }
  return false;
}

}  // namespace troupe::detail
