#include "troupe/actors/stage/keyspace.hpp"

#include <bit>

namespace troupe::detail {
namespace {

Keyspace* make_keyspace(std::unique_ptr<KeyedFactory> factory, const KeyedOptions& options) {
  const Context& context = shard_context("the constructor of Keyed");
  if (options.retire_after.length() == Duration::zero()) {
    throw Misuse("retire_after must be longer than zero; leave it out to keep idle actors");
  }
  const auto rules = std::make_shared<KeyRules>();
  rules->factory = std::move(factory);
  rules->options = options;
  std::vector<std::shared_ptr<Directory>> directories(context.shard_count);
  for (auto& directory : directories) directory = std::make_shared<Directory>(rules);
  return new Keyspace{context.first_port, std::move(directories),
                      std::vector<Keyspace::Tally>(std::bit_ceil(context.shard_count))};
}

}  // namespace

KeyspaceHandle::KeyspaceHandle(std::unique_ptr<KeyedFactory> factory, const KeyedOptions& options)
    : KeyspaceHandle(make_keyspace(std::move(factory), options)) {}

// Records point at directories without counting. So each directory is kept until a marker has
// followed those records through every lane that leads to it, and through its port.
void KeyspaceHandle::release_tally(Keyspace* keyspace) noexcept {
  if (--keyspace->tallies_in_use != 0) return;
  const std::shared_ptr<const Keyspace> last{keyspace};
  for (std::uint32_t from = 0; from < last->directories.size(); ++from) {
    post_express_call(port_id(last->first_port + from), [last] {
      for (std::uint32_t to = last->first_port; const auto& directory : last->directories) {
        post_call(port_id(to++), [directory] {});
      }
    });
  }
}

KeyEntry*& Directory::bucket_of(const KeyEntry& entry) {
  return buckets_[entry.hash_ & (buckets_.size() - 1)];
}

void Directory::resize(std::size_t buckets) {
  for (KeyEntry* entry : std::exchange(buckets_, std::vector<KeyEntry*>(buckets))) {
    while (entry != nullptr) {
      KeyEntry* older = std::exchange(bucket_of(*entry), entry);
      entry = std::exchange(entry->next_in_bucket_, older);
    }
  }
}

void Directory::add(std::unique_ptr<KeyEntry> entry, std::unique_ptr<Letter> first) {
  entry->unticketed_.push_back(*first.release());
  entry->directory_ = this;
  std::size_t count = rules->key_count.load(std::memory_order_relaxed);
  do {
    if (count >= rules->options.max_keys) return entry->refuse_key();
  } while (!rules->key_count.compare_exchange_weak(count, count + 1, std::memory_order_relaxed));

  if (size_++ == 0) self_ = shared_from_this();
  if (2 * size_ > buckets_.size()) resize(2 * buckets_.size());
  entry->next_in_bucket_ = std::exchange(bucket_of(*entry), entry.get());
  entry.release()->run_deferred();
}

void Directory::remove(KeyEntry& entry) {
  KeyEntry** link = &bucket_of(entry);
  while (*link != &entry) link = &(*link)->next_in_bucket_;
  *link = entry.next_in_bucket_;
  delete &entry;
  rules->key_count.fetch_sub(1, std::memory_order_relaxed);
  if (16 * --size_ < buckets_.size() / 4) resize(buckets_.size() / 4);
  if (size_ == 0) self_.reset();
}

}  // namespace troupe::detail
