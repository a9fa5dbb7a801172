#include "troupe/sim/trace.hpp"

#include <fmt/format.h>

#include <utility>

#include "troupe/core/shard/shard_group.hpp"

namespace troupe::sim {
namespace {

// No actor has it. A record with it is for whoever has a key, or for a topic's subscribers.
constexpr std::uint32_t no_generation = (1U << Id::generation_bits) - 1;

std::string receiver_in_trace(std::string_view type, Id actor) {
  if (actor.generation() != no_generation) {
    return fmt::format("{}#{}.{}.{}", type, actor.shard(), actor.slot(), actor.generation());
  }
  if (type.empty()) return fmt::format("shard {}", actor.shard());
  return fmt::format("{}#{}.key-{:x}", type, actor.shard(), actor.slot());
}

}  // namespace

void Trace::add_message(Instant time, detail::Activity activity, Id actor) {
  const std::uint32_t generation = actor.generation() == no_generation
                                       ? no_generation
                                       : detail::ShardGroup::shown_generation(actor);
  const Id same_in_every_run{actor.shard(), actor.slot(), generation};
  add({.time = time, .activity = activity, .actor = same_in_every_run}, activity.message);
}

void Trace::add_note(Instant time, std::string note) { add({.time = time, .note = note}, note); }

void Trace::add(Entry entry, std::string_view text) {
  const auto mix = [this](std::uint64_t value) {
    fingerprint_ = (fingerprint_ ^ (fingerprint_ >> 29) ^ value) * 0xbf58476d1ce4e5b9;
  };
  mix(static_cast<std::uint64_t>(entry.time.time_since_epoch().count()));
  mix(entry.actor.bits());
  for (const char character : text) mix(static_cast<unsigned char>(character));
  ++count_;
  entries_.push_back(std::move(entry));
  if (entries_.size() > kept_lines_) entries_.pop_front();
}

std::string Trace::to_string() const {
  std::string text;
  if (count_ > entries_.size()) text = fmt::format("({} earlier)\n", count_ - entries_.size());
  for (const auto& [time, activity, actor, note] : entries_) {
    text += fmt::format("{:11.6f} s  ", std::chrono::duration<double>{time - Instant{}}.count());
    text +=
        activity.message.empty()
            ? note
            : fmt::format("{} <- {}", receiver_in_trace(activity.actor, actor), activity.message);
    text += '\n';
  }
  return text;
}

}  // namespace troupe::sim
