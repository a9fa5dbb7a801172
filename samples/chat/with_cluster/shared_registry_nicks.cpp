// How a node gets nicks, and gets them back.

#include <utility>

#include "protocol/limits.hpp"
#include "protocol/text.hpp"
#include "with_cluster/shared_registry.hpp"

namespace chat {
namespace {

constexpr std::chrono::milliseconds pause_for_leases{50};
constexpr std::size_t claims_at_once = 64;

}  // namespace

troupe::Task<> SharedRegistry::give_up(Lease lease) {
  try {
    if (lease.is_held()) co_await lease.release();
  } catch (const troupe::cluster::Unavailable&) {
    // The node goes on trying.
  }
}

troupe::Task<std::string> SharedRegistry::name_as_guest(troupe::Id client) {
  // Nine digits, so as to meet neither another node's guests nor the local registry's own numbers.
  std::uniform_int_distribution number{100'000'000, 999'999'999};
  while (true) {
    std::string nick = fmt::format("guest-{}", number(random_));
    if (co_await try_to_name(client, nick)) co_return nick;
  }
}

troupe::Task<> SharedRegistry::rename(Rename request) {
  if (co_await try_to_name(request.client, request.nick)) co_return;
  throw troupe::Refused(fmt::format("the nick {} is taken", request.nick));
}

troupe::Task<bool> SharedRegistry::try_to_name(troupe::Id client, std::string nick) {
  const Entry& before = entry_of(client);
  std::optional<Lease> lease;
  if (!before.lease.is_held() || lower_case(before.nick) != lower_case(nick)) {
    lease = co_await peers_.claim(nick);
    if (!lease) co_return false;
  }
  co_await local_.ask(Rename{client, nick}, patience);

  Entry& entry = entry_of(client);
  forfeited_.erase(lower_case(nick));
  if (entry.nick != nick)
    announce(entry, Presence::Change::renamed, std::exchange(entry.nick, nick));
  if (lease) co_await give_up(std::exchange(entry.lease, std::move(*lease)));
  co_return true;
}

// A client may go during any `co_await`, so its entry is looked up anew after each.
SharedRegistry::Entry& SharedRegistry::entry_of(troupe::Id client) {
  const auto found = clients_.find(client);
  if (found == clients_.end()) throw troupe::Refused("the client has gone");
  return found->second;
}

troupe::Task<> SharedRegistry::check(Vouch vouch) const {
  for (const auto deadline = troupe::now() + patience / 3; !standing_.is_held();) {
    if (troupe::now() > deadline) throw troupe::Refused("this node is cut off from the others");
    co_await troupe::sleep(pause_for_leases);
  }
  if (forfeited_.empty()) co_return;
  for (const std::string& nick : vouch.nicks) {
    if (!forfeited_.contains(lower_case(nick))) continue;
    throw troupe::Refused(
        fmt::format("someone took the nick {} while this node was cut off", nick));
  }
}

troupe::Task<> SharedRegistry::keep_leases() {
  while (true) {
    co_await standing_.lost();
    try {
      Lease standing = co_await troupe::cluster::claim(node_, "node-" + node_.id());
      std::vector<troupe::Id> waiting;
      waiting.reserve(clients_.size());
      for (const auto& [client, entry] : clients_) waiting.push_back(client);
      while (!waiting.empty()) {
        std::vector<troupe::Task<>> claims;
        for (; !waiting.empty() && claims.size() < claims_at_once; waiting.pop_back()) {
          claims.push_back(claim_again(waiting.back()));
        }
        co_await troupe::when_all(std::move(claims));
      }
      standing_ = std::move(standing);
      troupe::log::info("this node has its nicks again");
      continue;
    } catch (const troupe::Error&) {
      // NATS is still away, or a client went at a bad moment. What was claimed stays claimed.
    }
    co_await troupe::sleep(pause_for_leases);
  }
}

troupe::Task<> SharedRegistry::claim_again(troupe::Id client) {
  const auto found = clients_.find(client);
  if (found == clients_.end() || found->second.nick.empty() || found->second.lease.is_held()) {
    co_return;
  }
  const Client receiver = found->second.client;
  const std::string nick = found->second.nick;
  std::optional<Lease> lease = co_await peers_.claim(nick);
  const auto still = clients_.find(client);
  if (still == clients_.end() || still->second.lease.is_held()) co_return;  // it left or renamed
  if (lease) {
    still->second.lease = std::move(*lease);
    co_return;
  }
  forfeited_.insert(lower_case(nick));
  NickLost lost{co_await name_as_guest(client)};
  receiver.send(std::move(lost));
}

}  // namespace chat
