#include "with_cluster/peers.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "protocol/limits.hpp"
#include "protocol/text.hpp"

namespace chat {
namespace {

namespace cluster = troupe::cluster;

/// A node that takes longer is taken to be frozen, and its clients to be gone.
constexpr std::chrono::seconds time_to_answer{2};
constexpr std::chrono::milliseconds pause_between_claims{100};

std::string lease_name(const std::string& nick) { return "nick-" + lower_case(nick); }

}  // namespace

troupe::Task<std::optional<cluster::Lease>> Peers::claim(std::string nick) const {
  for (const auto deadline = troupe::now() + patience / 3; troupe::now() < deadline;) {
    try {
      co_return co_await cluster::claim(node_, lease_name(nick));
    } catch (const cluster::NameTaken&) {
      // By a live node, or by one that has gone?
    }
    const auto holder = co_await cluster::holder_of(node_, lease_name(nick));
    if (!holder) continue;
    if (co_await is_answering(*holder)) break;
    co_await troupe::sleep(pause_between_claims);
  }
  co_return std::nullopt;
}

troupe::Task<bool> Peers::is_answering(std::string node) const {
  if (node == node_.id()) co_return true;
  try {
    co_await registry_of(node).ask(ListNicks{}, time_to_answer);
  } catch (const troupe::Error&) {
    co_return false;
  }
  co_return true;
}

troupe::Task<std::string> Peers::whisper(Whisper whisper) const {
  const auto holder = co_await cluster::holder_of(node_, lease_name(whisper.to));
  if (!holder || holder == node_.id()) co_return co_await local_.ask(whisper, patience);
  try {
    co_return co_await registry_of(*holder).ask(whisper, time_to_answer);
  } catch (const cluster::NobodyThere&) {
    throw troupe::Refused(fmt::format("{} is on a node that has gone", whisper.to));
  } catch (const troupe::Timeout&) {
    throw troupe::Refused(
        fmt::format("the node of {} does not answer, so that may not arrive", whisper.to));
  }
}

template <class Item, class Question>
troupe::Task<std::vector<Item>> Peers::gather(Question question) const {
  const std::vector<std::string> nodes = co_await cluster::lease_holders(node_);
  std::vector<troupe::Future<std::vector<Item>>> answers;
  for (const std::string& node : nodes) {
    if (node != node_.id()) answers.push_back(registry_of(node).ask(question));
  }
  const troupe::Instant deadline = troupe::now() + time_to_answer;
  std::vector<Item> items = co_await local_.ask(question, patience);
  for (auto& answer : answers) {
    try {
      std::vector<Item> more = co_await troupe::timeout_at(deadline, std::move(answer));
      std::ranges::move(more, std::back_inserter(items));
    } catch (const troupe::ActorGone&) {
      // That node has gone, and its clients with it.
    } catch (const troupe::Timeout&) {
      // Likewise.
    }
  }
  co_return items;
}

troupe::Task<std::vector<std::string>> Peers::nicks_in(ListNicks list) const {
  return gather<std::string>(std::move(list));
}

troupe::Task<std::vector<RoomSize>> Peers::rooms() const {
  const std::vector<RoomSize> parts = co_await gather<RoomSize>(ListRooms{});
  std::map<std::string, std::size_t> sums;
  for (const auto& [room, clients] : parts) sums[room] += clients;
  std::vector<RoomSize> sizes;
  sizes.reserve(sums.size());
  for (const auto& [room, clients] : sums) sizes.push_back({room, clients});
  co_return sizes;
}

}  // namespace chat
