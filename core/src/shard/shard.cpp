// A shard's beginning and end. Its turns are in loop.cpp.

#include "troupe/core/shard/shard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sanitizers.hpp"
#include "troupe/core/pooled.hpp"

namespace troupe::detail {
namespace {

// With no cache, AddressSanitizer sees every use after free.
constexpr std::size_t spare_bytes_per_class = sanitizes_addresses ? 0 : 256 * 1024;

Context& placed(Context& context, const ShardGroup& group, unsigned index) {
  context.first_port = group.first_port();
  context.port = group.first_port() + index;
  context.shard_count = group.size();
  return context;
}

}  // namespace

Shard::Shard(ShardGroup& group, unsigned index, Clock& clock, std::unique_ptr<Driver> driver)
    : group_(group),
      index_(index),
      port_(Port::at(group.first_port() + index)),
      alarms_(clock),
      driver_(std::move(driver)),
      router_(placed(context_, group, index), group.exchange()),
      jobs_(context_, group.pool()) {
  context_.shard = this;
  context_.alarms = &alarms_;
  for (std::size_t size_class = 0; SizeClass & spare : context_.spare_memory) {
    spare.room = spare_bytes_per_class / bytes_in_class(size_class++);
  }
  context_.spare_frames = context_.spare_memory;
  port_.announce_waking();
  port_.set_driver(driver_.get());
}

Shard::~Shard() {
  {
    const Entered entered{&context_};
    announce(Phase::destroying);
    round_.phase = Phase::done;
    jobs_.flush();
    jobs_.drop_executed_jobs();
    router_.discard_all();
    BlockQueue left;
    port_.take_records(left);
    left.discard();
    while (!services_.empty()) {
      const std::unique_ptr<Service> newest = std::move(services_.back());
      services_.pop_back();
      std::ranges::replace(services_by_index_, newest.get(), nullptr);
    }
    router_.discard_all();
    port_.set_driver(nullptr);
    driver_.reset();
  }
  resident_.reset();
  for (std::size_t index = 0; index < Context::size_classes; ++index) {
    const std::size_t size = bytes_in_class(index);
    while (void* memory = take_spare(context_.spare_memory, size)) ::operator delete(memory);
    while (void* frame = take_spare(context_.spare_frames, size)) delete_frame(frame);
  }
}

void Shard::set_resident(std::unique_ptr<Resident> resident) {
  resident_ = std::move(resident);
  context_.resident = resident_.get();
}

bool Shard::is_short_lived(const void* address) const {
  // Calls that have already returned had their locals beyond the present end of the stack.
  constexpr std::uintptr_t returned_calls_bytes = 32 * 1024;
  const auto number = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
  const std::uintptr_t on_stack = number(place_on_real_stack(address));
  const Block* block = context_.running_block;
  return (on_stack < number(context_.stack_top) &&
          on_stack > number(__builtin_frame_address(0)) - returned_calls_bytes) ||
         (block != nullptr && number(address) - number(block) < sizeof(Block));
}

void Shard::follow_shutdown() {
  if (std::exchange(has_reported_idle_, false)) group_.shutdown().report_busy(index_);
  if (round_.number == group_.shutdown().round_number()) return;
  round_ = group_.shutdown().round();
  if (round_.phase != Phase::done) announce(round_.phase);
}

void Shard::announce(Phase phase) {
  if (has_destroyed_) return;
  has_destroyed_ = phase == Phase::destroying;
  round_.phase = phase;
  if (resident_) resident_->on_phase(phase);
  // By index, since a service may make another.
  for (std::size_t index = 0; index != services_.size();) services_[index++]->on_phase(phase);
}

void Shard::report_idle() {
  if (phase() == Phase::running || std::exchange(has_reported_idle_, true)) return;
  Shutdown::Report report{.round = round_.number, .block_balance = router_.block_balance()};
  const Instant deadline = group_.shutdown().deadline();
  const auto consult = [&](const Service& service) {
    if (report.held_by.empty()) report.held_by = service.holds_shutdown(deadline).value_or("");
    report.needs_another_round |= service.needs_another_stopping_round();
  };
  consult(*resident_);
  for (const auto& service : services_) consult(*service);
  if (report.held_by.empty() && jobs_.in_flight() != 0) {
    report.held_by = fmt::format("{} unfinished pool job(s)", jobs_.in_flight());
  }
  group_.shutdown().report_idle(index_, std::move(report));
}

}  // namespace troupe::detail
