#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "troupe/actors/stage/directory.hpp"

namespace troupe::detail {

/// Where the keys of one `Keyed` are: a directory on each shard.
struct Keyspace {
  struct alignas(64) Part {
    std::shared_ptr<Directory> directory;
    /// Those made on this shard, and counted by it alone. Each `keyed[key]` makes one, and two
    /// atomic operations would be a third of the cost of the send.
    alignas(64) std::size_t handles = 0;
  };

  [[nodiscard]] unsigned shard_for(std::uint64_t hash) const {
    return static_cast<unsigned>(((hash >> 32) * shard_count) >> 32);
  }
  [[nodiscard]] Directory& directory_for(std::uint64_t hash) const {
    return *parts[shard_for(hash)].directory;
  }
  [[nodiscard]] Id alias_for(std::uint64_t hash) const {
    return alias_of_key(first_port + shard_for(hash), hash);
  }

  const std::uint32_t first_port;
  const std::uint32_t shard_count;
  std::vector<Part> parts;
  /// Shards that have handles, and handles that were made on other threads.
  std::atomic<std::size_t> holders = 0;
};

/// Keeps a keyspace alive, on any thread.
class KeyspaceHandle {
 public:
  KeyspaceHandle(std::unique_ptr<KeyedFactory> factory, const KeyedOptions& options);
  KeyspaceHandle(const KeyspaceHandle& other) noexcept : KeyspaceHandle(other.keyspace_) {}
  KeyspaceHandle& operator=(KeyspaceHandle other) noexcept {
    std::swap(keyspace_, other.keyspace_);
    std::swap(shard_, other.shard_);
    return *this;
  }
  ~KeyspaceHandle() {
    if (shard_ < keyspace_->shard_count && shard_ == here->port - keyspace_->first_port)
        [[likely]] {
      if (--keyspace_->parts[shard_].handles == 0) release_holder(keyspace_);
    } else {
      release_elsewhere(keyspace_, shard_);
    }
  }

  const Keyspace* operator->() const { return keyspace_; }
  [[nodiscard]] std::size_t key_count() const {
    return keyspace_->parts[0].directory->rules->key_count.load(std::memory_order_relaxed);
  }

 private:
  explicit KeyspaceHandle(Keyspace* keyspace) noexcept
      : keyspace_(keyspace), shard_(here->port - keyspace->first_port) {
    if (shard_ >= keyspace->shard_count || keyspace->parts[shard_].handles++ == 0) {
      ++keyspace->holders;
    }
  }

  static void release_holder(Keyspace* keyspace) noexcept;
  static void release_elsewhere(Keyspace* keyspace, std::uint32_t shard) noexcept;

  Keyspace* keyspace_;
  std::uint32_t shard_;  // that made it; out of range if another thread did
};

inline bool is_alias_of_running_actor(Id alias) {
  const Cell* cell = this_stage().running;
  return cell != nullptr && cell->extras != nullptr && cell->extras->alias == alias;
}

}  // namespace troupe::detail
