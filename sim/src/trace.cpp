#include "troupe/sim/trace.hpp"

#include <fmt/core.h>

#include <utility>

namespace troupe::sim {

void Trace::add_message(Instant time, detail::Activity activity, Id actor) {
  const Id same_in_every_run{actor.shard(), actor.slot(), actor.generation()};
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
    text += activity.message.empty()
                ? note
                : fmt::format("{}#{}.{}.{} <- {}", activity.actor, actor.shard(), actor.slot(),
                              actor.generation(), activity.message);
    text += '\n';
  }
  return text;
}

}  // namespace troupe::sim
