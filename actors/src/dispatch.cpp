// What happens to an actor's messages while its gate is closed, and how it opens again.

#include <fmt/format.h>

#include "company.hpp"
#include "troupe/core/log.hpp"
#include "troupe/core/shard/host_process.hpp"

namespace troupe::detail {
namespace {

constexpr std::uint32_t swamped_above = 1024;
constexpr std::uint32_t caught_up_at = 256;
constexpr int messages_per_drain = 32;

bool can_handle_messages(const Cell& cell) {
  return cell.state == CellState::alive && !cell.is_doomed && !cell.wants_to_stop &&
         (cell.extras == nullptr || cell.extras->handler == nullptr);
}

bool has_waiting_messages(const Cell& cell) {
  return cell.extras != nullptr && !cell.extras->mailbox.empty();
}

void handle_waiting_messages(Cell& cell, int limit) {
  const Id id = cell.id();
  for (; limit > 0 && can_handle_messages(cell) && has_waiting_messages(cell); --limit) {
    cell.open();
    cell.extras->mailbox.consume_first(&run_record);
    if (cell.id() != id) return;
    cell.close();
  }
  if (cell.is_swamped) weigh_mailbox(cell);
  settle(cell);
}

void queue_drain(Cell& cell) {
  if (cell.is_drain_queued) return;
  cell.is_drain_queued = true;
  post_call(cell.id(), [id = cell.id()] {
    if (Cell* found = find_actor(id)) {
      found->is_drain_queued = false;
      handle_waiting_messages(*found, messages_per_drain);
    }
  });
}

void fail(Cell& cell) {
  Extras& extras = *cell.extras;
  const std::exception_ptr error = extras.error;
  unbuild(cell);
  const bool may_restart =
      extras.supervision && !extras.was_killed && !cell.wants_to_stop && !cell.was_told_stopping;
  extras.error = nullptr;
  cell.is_doomed = false;
  if (may_restart && extras.supervision->will_restart(cell, error)) {
    ++this_company().restarts;
  } else {
    finish(cell, error);
  }
}

}  // namespace

void turn_away(Record& record) noexcept {
  Cell* cell = find_actor(record.target);
  if (cell == nullptr) {
    discard_record(record);
    return;
  }
  // Between two lives, with nothing to handle first, there is no need to wait for the next.
  if (cell->state == CellState::unbuilt && is_stop_request(record) && !cell->is_doomed &&
      !has_waiting_messages(*cell)) [[unlikely]] {
    discard_record(record);
    finish(*cell, nullptr);
    return;
  }
  extras_of(*cell).mailbox.push_back(record);
  weigh_mailbox(*cell);
  // One out for each one in, so that a mailbox does not grow while its actor keeps up.
  if (cell->is_doomed || can_handle_messages(*cell)) handle_waiting_messages(*cell, 1);
}

void weigh_mailbox(Cell& cell) noexcept {
  Extras& extras = extras_of(cell);
  const std::size_t waiting = waiting_messages(cell);
  Company& company = this_company();
  if (cell.is_swamped && waiting <= caught_up_at) company.overload.on_caught_up(cell);
  if (!cell.is_swamped && waiting > swamped_above) company.overload.on_swamped(cell);

  const std::uint32_t limit = company.system.options().mailbox_limit;
  if (waiting <= limit) return;
  const std::string_view name = cell.type != nullptr ? cell.type->name : "an unbuilt actor";
  doom(cell, std::make_exception_ptr(MailboxOverflow(fmt::format(
                 "more than {} messages wait for {}; senders can use push to wait", limit, name))));
  // A restart would only overflow again on the same messages.
  extras.stash.discard();
  extras.mailbox.discard();
  extras.behind_ticket = 0;
  if (cell.is_swamped) company.overload.on_caught_up(cell);
}

void settle(Cell& cell) noexcept {
  require_own_process(*here);
  if (cell.state == CellState::vacant || cell.state == CellState::building) return;
  if (cell.is_doomed) {
    fail(cell);
    return;
  }
  if (cell.state != CellState::alive || (cell.extras != nullptr && cell.extras->handler)) return;
  if (!cell.has_started) mark_started(cell);

  if (cell.wants_to_stop && !cell.was_told_stopping && cell.type->stopping != nullptr) {
    tell_stopping(cell);
    settle(cell);
  } else if (cell.wants_to_stop) {
    finish(cell, nullptr);
  } else if (has_waiting_messages(cell)) {
    queue_drain(cell);
  } else {
    cell.open();
  }
}

void doom(Cell& cell, std::exception_ptr error, const Activity* during) noexcept {
  if (cell.is_doomed) return;
  cell.close();
  cell.is_doomed = true;
  Extras& extras = extras_of(cell);
  extras.error = std::move(error);
  if (extras.was_killed || is_app(cell)) return;
  ++this_company().failures;
  const Running outside{nullptr};
  log::error("{} failed{}{}: {}", cell.type != nullptr ? cell.type->name : "an actor",
             during != nullptr ? " in " : "", during != nullptr ? during->message : "",
             describe(extras.error));
}

void handler_threw(Cell& cell, const Activity& activity, const std::exception_ptr& error,
                   bool was_asked) noexcept {
  // A timer's ticket names no message, but has said which it delivers.
  const Activity* during =
      activity.actor.empty() ? here->activity.load(std::memory_order_relaxed) : &activity;
  try {
    std::rethrow_exception(error);
  } catch (const Refused& refusal) {
    if (!cell.has_started) {
      doom(cell, error, during);
    } else if (!was_asked) {
      log::warning("refused {}: {}", during != nullptr ? during->message : "", refusal.what());
    }
  } catch (...) {
    doom(cell, error, during);
  }
}

void request_stop(Cell& cell) noexcept {
  cell.close();
  cell.wants_to_stop = true;
}

}  // namespace troupe::detail
