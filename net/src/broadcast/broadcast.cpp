// Which shards a group has members on, and how a payload gets to them.

#include "troupe/net/broadcast.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <unordered_map>

#include "broadcast/audience.hpp"

namespace troupe {
namespace detail {

struct BroadcastGroup {
  static constexpr unsigned word_bits = 64;

  static std::uint64_t new_number() {
    static std::atomic<std::uint64_t> count = 0;
    return count.fetch_add(1, std::memory_order_relaxed);
  }

  void mark_this_shard(bool has_members) {
    std::atomic<std::uint64_t>& word = shards[this_shard() / word_bits];
    const std::uint64_t bit = std::uint64_t{1} << (this_shard() % word_bits);
    has_members ? word.fetch_or(bit) : word.fetch_and(~bit);
  }

  void claim_for_this_runtime() {
    if (first_port == here->first_port) return;
    for (const auto& word : shards) {
      if (word != 0 && first_port != here->first_port) {
        throw Misuse("this Broadcast has members in another runtime: make one for each");
      }
    }
    first_port = here->first_port;
  }

  const std::uint64_t number = new_number();
  std::atomic<std::uint32_t> first_port = 0;
  std::array<std::atomic<std::uint64_t>, max_shards / word_bits> shards{};  // a bit for each
};

namespace {

class Audiences final : public Service {
 public:
  ~Audiences() override {
    for (const auto& [number, audience] : by_group_) audience.group->mark_this_shard(false);
  }

  Audience& find_or_add(const std::shared_ptr<BroadcastGroup>& group, BroadcastFormat format) {
    for (auto [at, end] = by_group_.equal_range(group->number); at != end; ++at) {
      if (at->second.format == format) return at->second;
    }
    group->claim_for_this_runtime();
    group->mark_this_shard(true);
    return by_group_
        .emplace(std::piecewise_construct, std::tuple{group->number},
                 std::tuple{this, group, format})
        ->second;
  }

  void publish(std::uint64_t group, std::string_view payload, bool is_binary) {
    for (auto [at, end] = by_group_.equal_range(group); at != end; ++at) {
      at->second.publish(payload, is_binary);
    }
  }

 private:
  struct Entry final : Audience {
    Entry(Audiences* all, std::shared_ptr<BroadcastGroup> of, BroadcastFormat wire_format)
        : Audience(wire_format), owner(all), group(std::move(of)) {}
    void on_emptied() noexcept override { owner->remove(*this); }

    Audiences* owner;
    std::shared_ptr<BroadcastGroup> group;
  };

  void remove(const Entry& entry) {
    if (by_group_.count(entry.group->number) == 1) entry.group->mark_this_shard(false);
    auto at = by_group_.equal_range(entry.group->number).first;
    while (&at->second != &entry) ++at;
    by_group_.erase(at);
  }

  std::unordered_multimap<std::uint64_t, Entry> by_group_;
};

struct BroadcastHop {
  void operator()() const { service<Audiences>().publish(group, payload.view(), is_binary); }

  std::uint64_t group;
  Bytes payload;
  bool is_binary;
};

// As a request, it slows a publisher that runs far ahead of the other shard.
constexpr const RecordType& broadcast_hop_type =
    record_type<BroadcastHop, &run_call<BroadcastHop>, no_activity, RecordKind::request>;

void append_as_it_is(ByteBuffer& wire, std::string_view payload, bool /*is_binary*/) {
  wire.append(payload);
}

}  // namespace
}  // namespace detail

namespace net {

void Membership::Leave::operator()(detail::BroadcastMember* member) const noexcept {
  std::unique_ptr<detail::BroadcastMember> owned{member};
  if (detail::here->shard != nullptr && detail::here->port == member->port) return;
  detail::post_call(detail::port_id(member->port),
                    [owned = std::move(owned)]() mutable { owned.reset(); });
}

Broadcast::Broadcast() : group_(std::make_shared<detail::BroadcastGroup>()) {}

Membership Broadcast::join(Connection& member) const {
  return join(member, &detail::append_as_it_is);
}

Membership Broadcast::join(Connection& member, detail::BroadcastFormat format) const {
  Membership membership;
  membership.member_.reset(new detail::BroadcastMember(detail::stream_of(member)));
  detail::service<detail::Audiences>().find_or_add(group(), format).add(*membership.member_);
  return membership;
}

const std::shared_ptr<detail::BroadcastGroup>& Broadcast::group() const {
  if (!group_) throw Misuse("this Broadcast was moved from: copy it instead");
  return group_;
}

void Broadcast::publish(std::string_view bytes, bool is_binary) const {
  const detail::BroadcastGroup& to = *group();
  Bytes shared;
  for (std::uint32_t first_shard = 0; const auto& word : to.shards) {
    for (std::uint64_t bits = word; bits != 0; bits &= bits - 1) {
      const std::uint32_t port = to.first_port + first_shard + std::countr_zero(bits);
      if (detail::here->shard != nullptr && detail::here->port == port) {
        detail::service<detail::Audiences>().publish(to.number, bytes, is_binary);
      } else {
        if (shared.empty()) shared = Bytes{bytes};
        detail::post<detail::BroadcastHop>(detail::broadcast_hop_type, detail::port_id(port),
                                           to.number, shared, is_binary);
      }
    }
    first_shard += detail::BroadcastGroup::word_bits;
  }
}

}  // namespace net
}  // namespace troupe
