#pragma once

// The keys that one `Keyed` has on one shard, with an entry for each actor.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "troupe/actors/stage/extras.hpp"
#include "troupe/actors/stage/key_targets.hpp"

namespace troupe {

struct KeyedOptions {
  /// How many keys may have an actor. For a further key, an ask fails with `LimitReached` and a
  /// sent message is a dead letter.
  std::size_t max_keys = std::size_t{1} << 22;
  /// An actor is stopped once nothing has come for its key for this long, unless it is busy or its
  /// optional `bool can_retire() const` says no. Timers and messages to its `Ref` do not count.
  Delay retire_after = forever;
};

namespace detail {

class Directory;
class KeyEntry;

class KeyedFactory {
 public:
  explicit KeyedFactory(std::string_view name) : actor_name(name) {}
  virtual ~KeyedFactory() = default;
  virtual void build(Cell& cell, const KeyEntry& entry) const noexcept = 0;
  [[nodiscard]] virtual bool can_retire(const Cell& cell) const = 0;

  const std::string_view actor_name;
};

/// A step that could not run on arrival. It stays with the key, and only a ticket for it waits in
/// the actor's mailbox, so that it is still there if the actor ends.
class Letter : public Link<Letter>, public Pooled {
 public:
  Letter(const Activity& about, RecordKind of_kind) : activity(about), kind(of_kind) {}
  virtual ~Letter() = default;

  virtual void open(Cell& cell) = 0;
  /// Returns false if nobody waits for an answer.
  virtual bool try_to_fail(const std::exception_ptr& error) noexcept = 0;

  const Activity& activity;
  const RecordKind kind;
};

/// A key, for as long as it has an actor or letters. Only its shard touches it, from the loop.
class KeyEntry : public Pooled, Watcher, Deferred, Alarm {
 public:
  explicit KeyEntry(std::uint64_t of_key) : hash_(of_key) {}
  virtual ~KeyEntry();

  [[nodiscard]] Id actor() const { return cell_ != nullptr ? cell_->id() : Id{}; }

  /// Whether the actor can take a step at once.
  bool try_use() {
    last_used_ = here->alarms->last_reading();
    return cell_ != nullptr && !cell_->is_closed;
  }
  void accept(std::unique_ptr<Letter> letter);

 private:
  friend Directory;
  struct Ticket;

  void run_deferred() noexcept override;
  void on_ended(Id actor, const std::exception_ptr& error) noexcept override;
  [[nodiscard]] bool reports_errors() const override { return false; }
  void ring() override;
  void start_actor();
  void hand_over_backlog();
  void fail_letters(const std::exception_ptr& error);
  void refuse_key();
  void revive_or_leave();

  Directory* directory_ = nullptr;
  List<Letter> letters_;
  std::uint32_t letter_count_ = 0;
  bool has_opened_a_letter_ = false;
  bool is_starting_ = false;
  // Last, beside the key, since each message needs these.
  Instant last_used_;
  Cell* cell_ = nullptr;
  KeyEntry* next_in_bucket_ = nullptr;
  const std::uint64_t hash_;
};

template <class Key>
struct KeyEntryOf final : KeyEntry {
  KeyEntryOf(std::uint64_t of_key, Key&& value) : KeyEntry(of_key), key(std::move(value)) {}
  const Key key;
};

/// What the directories of one `Keyed` have in common.
struct KeyRules {
  std::unique_ptr<KeyedFactory> factory;
  KeyedOptions options;
  std::atomic<std::size_t> key_count = 0;
  KeyTargets targets;
};

/// One shard's entries, in a chained hash table. It keeps itself alive while it has any.
class alignas(64) Directory : public std::enable_shared_from_this<Directory> {
 public:
  explicit Directory(std::shared_ptr<KeyRules> shared) : rules(std::move(shared)) {}

  template <class Key>
  [[nodiscard]] KeyEntry* find(std::uint64_t hash, const Key& key) const {
    KeyEntry* entry = buckets_[hash & (buckets_.size() - 1)];
    while (entry != nullptr &&
           (entry->hash_ != hash || !(static_cast<KeyEntryOf<Key>*>(entry)->key == key))) {
      entry = entry->next_in_bucket_;
    }
    return entry;
  }

  /// Starts the actor of a new key and gives it `first`, if there is room for the key.
  void add(std::unique_ptr<KeyEntry> entry, std::unique_ptr<Letter> first);
  /// Destroys the entry, and perhaps this directory.
  void remove(KeyEntry& entry);

  const std::shared_ptr<KeyRules> rules;

 private:
  KeyEntry*& bucket_of(const KeyEntry& entry);
  void resize(std::size_t buckets);

  std::vector<KeyEntry*> buckets_{nullptr};  // a power of two of them
  std::size_t size_ = 0;
  std::shared_ptr<Directory> self_;
};

}  // namespace detail
}  // namespace troupe
