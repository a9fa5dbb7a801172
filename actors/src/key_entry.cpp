// The actors that one key has, one after another.

#include <fmt/format.h>

#include <bit>

#include "company.hpp"
#include "troupe/actors/stage/directory.hpp"
#include "troupe/core/log.hpp"

namespace troupe::detail {
namespace {

bool is_overflow(const std::exception_ptr& error) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const MailboxOverflow&) {
    return true;
  } catch (...) {
    // Any other error.
  }
  return false;
}

}  // namespace

// Only a live actor's mailbox runs it, and the entry outlives that.
struct KeyEntry::Ticket {
  static constexpr Activity activity{"", "a message for its key"};
  static constexpr RecordKind kind = RecordKind::request;

  void operator()(Cell& cell) const {
    if (cell.extras->behind_ticket > 0) renew(cell);
    entry->has_opened_a_letter_ = true;
    --entry->letter_count_;
    entry->last_used_ = here->alarms->last_reading();
    const std::unique_ptr<Letter> letter{entry->letters_.pop_front()};
    here->activity.store(&letter->activity, std::memory_order_relaxed);
    letter->open(cell);
  }

  void renew(Cell& cell) const {
    --cell.extras->behind_ticket;
    Mailbox next;
    next.push_back(*LooseRecord<Ticket>{step_type<Ticket>, cell.id(), *this});
    cell.extras->mailbox.prepend(next);
    cell.close();
  }

  KeyEntry* entry;
};

KeyEntry::~KeyEntry() { fail_letters(nullptr); }

void KeyEntry::accept(std::unique_ptr<Letter> letter) {
  letters_.push_back(*letter.release());
  ++letter_count_;
  if (cell_ != nullptr) deliver_step<Ticket>(cell_->id(), this);
}

// One ticket stands for the whole backlog, which may outlast very many actors.
void KeyEntry::hand_over_backlog() {
  cell_->extras->behind_ticket = letter_count_ - 1;
  weigh_mailbox(*cell_);
  deliver_step<Ticket>(cell_->id(), this);
}

// The actor may end at any point in here, and then `on_ended` leaves the next move to this.
void KeyEntry::run_deferred() noexcept {
  is_starting_ = true;
  start_actor();
  if (cell_ != nullptr) hand_over_backlog();
  is_starting_ = false;
  here->activity.store(nullptr, std::memory_order_relaxed);
  if (cell_ == nullptr) revive_or_leave();
}

void KeyEntry::start_actor() {
  try {
    cell_ = find_actor(lease_id(this_shard()));
  } catch (const LimitReached&) {
    fail_letters(std::current_exception());
    return;
  }
  has_opened_a_letter_ = false;
  last_used_ = here->alarms->last_reading();
  Extras& extras = extras_of(*cell_);
  extras.alias = alias_of_key(here->port, hash_);
  extras.watchers.push_back(*this);
  const KeyRules& rules = *directory_->rules;
  const Duration idle_limit = rules.options.retire_after.length();
  if (idle_limit != forever) arm(*here->alarms, idle_limit);
  rules.factory->build(*cell_, *this);
}

void KeyEntry::on_ended(Id /*actor*/, const std::exception_ptr& error) noexcept {
  cell_ = nullptr;
  disarm();
  // In these cases a fresh actor would get no further.
  if (!has_opened_a_letter_ || is_overflow(error) || this_company().phase >= Phase::destroying) {
    fail_letters(error);
  }
  if (!is_starting_) revive_or_leave();
}

void KeyEntry::revive_or_leave() {
  if (letters_.empty()) {
    directory_->remove(*this);
  } else {
    run_soon(*this);
  }
}

// With no error, askers get `ActorGone` as their promises go.
void KeyEntry::fail_letters(const std::exception_ptr& error) {
  letter_count_ = 0;
  while (const std::unique_ptr<Letter> letter{letters_.pop_front()}) {
    const bool was_told = error && letter->try_to_fail(error);
    if (!was_told && letter->kind == RecordKind::message) report_dead_letter(letter->activity);
  }
}

void KeyEntry::refuse_key() {
  static std::atomic<std::uint64_t> refusals = 0;
  const KeyRules& rules = *directory_->rules;
  const std::string why = fmt::format("no room for another {}: max_keys is {}",
                                      rules.factory->actor_name, rules.options.max_keys);
  if (std::has_single_bit(++refusals)) log::warning("{}", why);
  fail_letters(std::make_exception_ptr(LimitReached(why)));
}

void KeyEntry::ring() {
  if (this_company().phase != Phase::running) return;
  const KeyRules& rules = *directory_->rules;
  const Duration idle_limit = rules.options.retire_after.length();
  const Instant due = saturating_add(last_used_, idle_limit);
  if (due > here->alarms->last_reading()) {
    arm(*here->alarms, due);
    return;
  }
  arm(*here->alarms, idle_limit);
  Cell& cell = *cell_;
  if (cell.is_closed || !cell.extras->stash.empty()) return;
  try {
    const Running running{&cell};
    if (rules.factory->can_retire(cell)) request_stop(cell);
  } catch (...) {
    doom(cell, std::current_exception());
  }
  settle(cell);
}

}  // namespace troupe::detail
