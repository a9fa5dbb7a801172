#include "troupe/actors/stage/keyspace.hpp"

#include <mutex>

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
  std::vector<Keyspace::Part> parts(context.shard_count);
  for (Keyspace::Part& part : parts) part.directory = std::make_shared<Directory>(rules);
  return new Keyspace{context.first_port, context.shard_count, std::move(parts)};
}

}  // namespace

KeyspaceHandle::KeyspaceHandle(std::unique_ptr<KeyedFactory> factory, const KeyedOptions& options)
    : KeyspaceHandle(make_keyspace(std::move(factory), options)) {}

// Records point at directories without counting. So each directory is kept until a marker has
// followed those records through every lane that leads to it, and through its port.
void KeyspaceHandle::release_holder(Keyspace* keyspace) noexcept {
  if (--keyspace->holders != 0) return;
  const std::shared_ptr<const Keyspace> last{keyspace};
  for (std::uint32_t from = 0; from < last->shard_count; ++from) {
    post_express_call(port_id(last->first_port + from), [last] {
      for (std::uint32_t to = last->first_port; const Keyspace::Part& part : last->parts) {
        post_call(port_id(to++), [directory = part.directory] {});
      }
    });
  }
}

void KeyspaceHandle::release_elsewhere(Keyspace* keyspace, std::uint32_t shard) noexcept {
  if (shard >= keyspace->shard_count) {
    release_holder(keyspace);
    return;
  }
  // This runs on the handle's own shard or, once that has gone, on any number of other threads.
  const auto release = [shard](Keyspace* held) {
    static std::mutex mutex;
    std::unique_lock lock{mutex};
    const bool was_last = --held->parts[shard].handles == 0;
    lock.unlock();
    if (was_last) release_holder(held);
  };
  post_call(port_id(keyspace->first_port + shard),
            [held = std::unique_ptr<Keyspace, decltype(release)>{keyspace, release}] {});
}

}  // namespace troupe::detail
