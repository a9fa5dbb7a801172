#include "troupe/core/shard/shard_group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "troupe/core/errors.hpp"
#include "troupe/core/shard/host_process.hpp"
#include "troupe/core/shard/port.hpp"

namespace troupe::detail {
namespace {

// The ports of one runtime. The first bank stays unused, so that the default id names nobody.
struct Bank {
  std::atomic<bool> is_taken = false;
  std::atomic<unsigned> ports_in_use = 0;
  // Not from 0, which is in the id of a port itself.
  std::atomic<std::uint32_t> next_generation = ShardGroup::generation_stride;
};

constinit std::array<Bank, 1U << (Id::port_bits - Id::shard_bits)> banks;

std::uint32_t claim_ports(std::uint32_t& first_generation) {
  constexpr std::uint32_t worn_out = 1U << (Id::generation_bits - 1);
  for (std::uint32_t number = 1; number < banks.size(); ++number) {
    Bank& bank = banks[number];
    // A worn-out bank stays taken.
    if (bank.is_taken.exchange(true) || bank.next_generation >= worn_out) continue;
    first_generation = bank.next_generation;
    return number * max_shards;
  }
  throw LimitReached(fmt::format("a process can have {} runtimes at once", banks.size() - 1));
}

}  // namespace

ShardGroup::ShardGroup(unsigned shards, std::unique_ptr<Exchange> exchange,
                       std::unique_ptr<Pool> pool)
    : size_(shards),
      first_port_(claim_ports(first_generation_)),
      exchange_(std::move(exchange)),
      pool_(std::move(pool)),
      shutdown_(first_port_, shards) {
  banks[first_port_ / max_shards].ports_in_use = shards;
  for (unsigned shard = 0; shard < size_; ++shard) {
    Port::at(first_port_ + shard).admit(Port::Admission::open);
  }
  watch_for_forks();
}

ShardGroup::~ShardGroup() {
  BlockQueue left;
  for (unsigned shard = 0; shard < size_; ++shard) {
    Port& port = Port::at(first_port_ + shard);
    port.admit(Port::Admission::closed);
    port.take_records(left);
  }
  left.discard();
  exchange_.reset();
  pool_.reset();
  Bank& bank = banks[first_port_ / max_shards];
  bank.next_generation = (last_generation_ / generation_stride + 1) * generation_stride;
  bank.ports_in_use = 0;
  bank.is_taken = false;
}

void ShardGroup::for_each_port(const std::function<void(std::uint32_t)>& visit) {
  for (std::uint32_t number = 0; number < banks.size(); ++number) {
    for (unsigned shard = 0; shard < banks[number].ports_in_use; ++shard) {
      visit((number * max_shards) + shard);
    }
  }
}

std::uint32_t ShardGroup::shown_generation(Id id) {
  const std::uint32_t first = banks[id.port() / max_shards].next_generation;
  return id.generation() >= first ? id.generation() - first : id.generation();
}

void ShardGroup::note_generation_used(std::uint32_t generation) {
  last_generation_ = std::max(last_generation_, generation);
}

}  // namespace troupe::detail
