#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "troupe/cluster/node.hpp"
#include "troupe/cluster/wire/frame.hpp"

namespace troupe::cluster {

/// Past any of these, the oldest entries go. By default all are kept.
struct Retention {
  Delay max_age = forever;
  std::uint64_t max_bytes = 0;            ///< zero for no limit
  std::uint64_t max_entries_per_key = 0;  ///< likewise
};

/// The entries between two sequences, both left out.
struct Between {
  std::uint64_t after = 0;
  std::uint64_t before = UINT64_MAX;
};

template <class M>
struct Entry {
  std::uint64_t sequence;  ///< rises through the whole stream, so it leaps within one key
  M message;
};

namespace detail {

class Cursor;
using RawEntries = std::vector<Entry<std::string>>;

/// A stream of frames.
struct RawStream {
  static Task<RawStream> open(Node node, std::string name, Retention retention);
  [[nodiscard]] std::string subject_of(std::string_view key) const;
  void reject(const Unreadable& error) const;

  Node node;
  std::string name;  ///< as JetStream knows it
  std::string subject_prefix;
};

Task<std::uint64_t> append_raw(RawStream stream, std::string key, std::string frame);
Task<RawEntries> read_raw(RawStream stream, std::string key, std::uint64_t after, std::size_t most);
Task<RawEntries> latest_raw(RawStream stream, std::string key, std::size_t count, Between range);
Task<std::uint64_t> last_sequence(RawStream stream, std::string key);
std::shared_ptr<Cursor> make_cursor(const RawStream& stream, std::string_view key,
                                    std::uint64_t after);
Task<RawEntries> next_raw(std::shared_ptr<Cursor> cursor);

template <Message M>
Task<std::vector<Entry<M>>> decode_entries(RawStream stream, Task<RawEntries> raw) {
  std::vector<Entry<M>> entries;
  const RawEntries found = co_await raw;
  for (const auto& [sequence, frame] : found) {
    try {
      entries.push_back({sequence, wire::decode<M>(frame)});
    } catch (const Unreadable& error) {
      stream.reject(error);
    }
  }
  co_return entries;
}

}  // namespace detail

/// Reads one key of a stream as it grows, with no gap or repeat, whatever becomes of the connection
/// or the server meanwhile. Once shutdown begins it reads only as far as its own shard has
/// appended, and shutdown waits for that. It belongs to the shard that made it, and to one
/// coroutine at a time.
template <Message M>
class Follower {
 public:
  Follower(detail::RawStream stream, std::string_view key, std::uint64_t after)
      : stream_(std::move(stream)), cursor_(detail::make_cursor(stream_, key, after)) {}
  Follower(Follower&&) = default;
  Follower& operator=(Follower&&) = default;

  /// Waits, for as long as it takes, for one or more entries. Cancelling it loses none.
  Task<std::vector<Entry<M>>> next() {
    while (true) {
      auto entries = co_await detail::decode_entries<M>(stream_, detail::next_raw(cursor_));
      if (!entries.empty()) co_return entries;
    }
  }

 private:
  detail::RawStream stream_;
  std::shared_ptr<detail::Cursor> cursor_;
};

/// A durable log in JetStream, in one order for all nodes, whose entries are filed under keys. It
/// is a copyable handle for the node's shards. Calls throw `Unavailable` if JetStream does not
/// answer. Entries that cannot be read are counted as rejected, and skipped.
template <Message M>
class Stream {
 public:
  using Entries = std::vector<Entry<M>>;

  /// Creates it, or sets the retention of the one that exists. `name` is 1 to 32 of `a-z 0-9 -`.
  static Task<Stream> open(Node node, std::string name, Retention retention = {}) {
    co_return Stream{co_await detail::RawStream::open(std::move(node), std::move(name), retention)};
  }

  /// Gives the entry's sequence once it is stored. It tries again while the server is away, and
  /// still stores it only once. Of two appends that overlap, either may come first.
  Task<std::uint64_t> append(std::string key, const M& message) const {
    return detail::append_raw(raw_, std::move(key), wire::encode(message));
  }

  /// Up to `most` of the entries that follow `after`, oldest first.
  Task<Entries> read(std::string key, std::uint64_t after, std::size_t most) const {
    return detail::decode_entries<M>(raw_, detail::read_raw(raw_, std::move(key), after, most));
  }

  /// The last `count` entries of `range`, oldest first.
  Task<Entries> latest(std::string key, std::size_t count, Between range = {}) const {
    return detail::decode_entries<M>(raw_, detail::latest_raw(raw_, std::move(key), count, range));
  }

  /// Zero if the key has no entries.
  Task<std::uint64_t> last_sequence(std::string key) const {
    return detail::last_sequence(raw_, std::move(key));
  }

  [[nodiscard]] Follower<M> follow(std::string_view key, std::uint64_t after) const {
    return {raw_, key, after};
  }

 private:
  explicit Stream(detail::RawStream raw) : raw_(std::move(raw)) {}

  detail::RawStream raw_;
};

}  // namespace troupe::cluster
