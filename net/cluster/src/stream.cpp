#include "troupe/cluster/stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "cursor.hpp"
#include "desk.hpp"
#include "subjects.hpp"

namespace troupe::cluster::detail {
namespace {

Task<RawEntries> read_up_to(Cursor& cursor, std::uint64_t most, std::uint64_t last = UINT64_MAX) {
  RawEntries entries;
  while (entries.size() < most && (entries.empty() || entries.back().sequence < last)) {
    RawEntries more = co_await cursor.next();
    if (more.empty()) break;
    std::ranges::move(more, std::back_inserter(entries));
  }
  if (entries.size() > most) entries.resize(most);
  std::erase_if(entries, [last](const auto& entry) { return entry.sequence > last; });
  co_return entries;
}

}  // namespace

Task<RawStream> RawStream::open(Node node, std::string name, Retention retention) {
  require_plain_name("stream", name);
  const std::string& cluster = node.state().options.cluster;
  const RawStream stream{node, fmt::format("troupe_{}_{}", cluster, name),
                         fmt::format("troupe.{}.stream.{}.", cluster, name)};
  co_await establish(stream, Form::log, retention, Urgency::foreground);
  co_return stream;
}

std::string RawStream::subject_of(std::string_view key) const {
  return subject_prefix + token_of(key);
}

void RawStream::reject(const Unreadable& error) const {
  node.state().tally->rejected.add(1, fmt::format("an entry of {}: {}", name, error.what()));
}

Task<std::uint64_t> append_raw(RawStream stream, std::string key, std::string frame) {
  NodeState& node = stream.node.state();
  if (frame.size() > node.uplink->max_frame_bytes()) {
    throw LimitReached(fmt::format("this entry takes {} bytes, and the server allows {}",
                                   frame.size(), node.uplink->max_frame_bytes()));
  }
  // JetStream remembers ids for two minutes, and stores each once.
  Packet request{.subject = stream.subject_of(key),
                 .payload = std::move(frame),
                 .header = "Nats-Msg-Id",
                 .header_value = node.unique_token()};
  const Verdict verdict = co_await call(stream.node, std::move(request), Urgency::foreground,
                                        now() + std::chrono::minutes{1});
  const std::uint64_t sequence = verdict.require_success().number("/seq");
  const auto [first, end] = node.desk().followers.equal_range(stream.subject_of(key));
  for (auto follower = first; follower != end; ++follower) follower->second->expect(sequence);
  co_return sequence;
}

Task<RawEntries> read_raw(RawStream stream, std::string key, std::uint64_t after,
                          std::size_t most) {
  Cursor cursor{stream, stream.subject_of(key), after, Urgency::foreground};
  co_return co_await read_up_to(cursor, most);
}

// JetStream reads only forwards, but says how many entries follow any point. So this steps back
// from the end, ever further, and then bisects, until it has a start with not too many to spare.
Task<RawEntries> latest_raw(RawStream stream, std::string key, std::size_t count, Between range) {
  const std::uint64_t newest = co_await last_sequence(stream, key);
  const std::uint64_t last = std::min(newest, std::max<std::uint64_t>(range.before, 1) - 1);
  if (last <= range.after || count == 0) co_return RawEntries{};
  const std::uint64_t furthest = last - range.after;
  const std::uint64_t wanted = std::min<std::uint64_t>(count, furthest);
  std::uint64_t too_short = 0;
  std::uint64_t too_long = 0;
  for (std::uint64_t reach = wanted;;) {
    Cursor cursor{stream, stream.subject_of(key), last - reach, Urgency::foreground};
    std::uint64_t found = co_await cursor.open();
    const bool may_reach_further = reach < furthest && reach != too_long;
    if (found >= wanted && reach > wanted) {
      // Counted second, so entries that arrive meanwhile can only make `found` too small.
      Cursor beyond{stream, stream.subject_of(key), last, Urgency::foreground};
      found -= std::min(found, co_await beyond.open());
    }
    if (found > 2 * wanted + 256 && reach > std::max(wanted, too_short + 1)) {
      too_long = reach;
    } else {
      if (found >= wanted || !may_reach_further) {
        RawEntries entries = co_await read_up_to(cursor, UINT64_MAX, last);
        const auto spare = std::ssize(entries) - static_cast<std::ptrdiff_t>(wanted);
        if (spare > 0) entries.erase(entries.begin(), entries.begin() + spare);
        if (spare >= 0 || !may_reach_further) co_return entries;
      }
      too_short = reach;
    }
    reach = too_long == 0 ? std::min(furthest, 16 * reach) : (too_short + too_long + 1) / 2;
  }
}

Task<std::uint64_t> last_sequence(RawStream stream, std::string key) {
  const auto entry = co_await last_entry(stream, stream.subject_of(key), Urgency::foreground);
  co_return entry ? entry->sequence : 0;
}

std::shared_ptr<Cursor> make_cursor(const RawStream& stream, std::string_view key,
                                    std::uint64_t after) {
  return std::make_shared<Cursor>(stream, stream.subject_of(key), after, Urgency::background);
}

Task<RawEntries> next_raw(std::shared_ptr<Cursor> cursor) { co_return co_await cursor->next(); }

}  // namespace troupe::cluster::detail
