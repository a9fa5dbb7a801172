#pragma once

// The history as JetStream keeps it: one stream, with each room's name as a key.

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/message.hpp"
#include "settings.hpp"
#include "troupe/cluster.hpp"

namespace chat {

struct StoredLine {
  Time time{};
  std::string nick;
  std::string text;
  bool operator==(const StoredLine&) const = default;
};
TROUPE_MESSAGE(StoredLine, time, nick, text);

/// One entry of the stream, so its lines are stored together and in order, or not at all.
struct Batch {
  std::vector<StoredLine> lines;
  Sequence imported_up_to = 0;  ///< what SQLite called the last line, if that is where it is from
};
TROUPE_MESSAGE(Batch, lines, imported_up_to);

using Ledger = troupe::cluster::Stream<Batch>;

/// A message's number comes from its entry's, so all nodes agree on it without a word. The last of
/// an entry has this multiple of the entry's number, and the others count back from there.
inline constexpr Sequence max_batch_lines = 4096;

inline Sequence last_sequence_in(std::uint64_t entry) {
  return static_cast<Sequence>(entry) * max_batch_lines;
}

/// The first entry whose last message is at `sequence` or later.
inline std::uint64_t entry_reaching(Sequence sequence) {
  return sequence <= 0 ? 0 : static_cast<std::uint64_t>((sequence - 1) / max_batch_lines) + 1;
}

std::vector<Message> messages_in(Ledger::Entries entries);

troupe::Task<troupe::cluster::Node> connect_to_nats(const NatsSettings& nats);
troupe::Task<Ledger> open_ledger(troupe::cluster::Node node, const Settings& settings);

}  // namespace chat
