#include "troupe/actors/stage/key_targets.hpp"

#include <atomic>
#include <map>
#include <mutex>

namespace troupe::detail {

struct KeyTargets::Table {
  // A target is destroyed only after its entry has gone, so `target` is safe under the lock.
  struct Entry {
    const KeyTarget* target;
    std::weak_ptr<const KeyTarget> shared;
  };

  std::mutex mutex;
  std::multimap<std::uint64_t, Entry> by_hash;
};

KeyTargets::KeyTargets() : table_(std::make_shared<Table>()) {}

std::shared_ptr<const KeyTarget> KeyTargets::share(std::uint64_t hash,
                                                   std::unique_ptr<KeyTarget> fresh,
                                                   bool (*is_equal)(const KeyTarget&,
                                                                    const KeyTarget&)) {
  const std::lock_guard lock{table_->mutex};
  for (auto [found, end] = table_->by_hash.equal_range(hash); found != end; ++found) {
    if (!is_equal(*found->second.target, *fresh)) continue;
    if (auto shared = found->second.shared.lock()) return shared;
  }

  static std::atomic<std::uint64_t> last_serial = 0;
  fresh->serial = ++last_serial;
  const auto entry = table_->by_hash.insert({hash, {.target = fresh.get()}});
  const auto release = [table = table_, entry](const KeyTarget* target) {
    const std::unique_ptr<const KeyTarget> owned{target};
    const std::lock_guard erasing{table->mutex};
    table->by_hash.erase(entry);
  };
  std::shared_ptr<const KeyTarget> shared{fresh.release(), release};
  entry->second.shared = shared;
  return shared;
}

}  // namespace troupe::detail
