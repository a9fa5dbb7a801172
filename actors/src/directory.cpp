#include "troupe/actors/stage/directory.hpp"

namespace troupe::detail {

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
  entry->accept(std::move(first));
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
