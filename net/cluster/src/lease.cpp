#include "troupe/cluster/lease.hpp"

#include <algorithm>

#include "keeper.hpp"
#include "node_state.hpp"
#include "subjects.hpp"

namespace troupe::cluster {

Instant Lease::held_until() const {
  return grant_ ? grant_->session->valid_until.load() : Instant{};
}

std::uint64_t Lease::fencing_token() const { return grant_ ? grant_->revision : 0; }

Task<> Lease::lost() const {
  while (is_held()) co_await sleep_until(held_until());
}

Future<> Lease::release() {
  if (!grant_) throw Misuse("this Lease is empty: it was moved from or already released");
  const auto grant = std::move(grant_);
  return grant->keeper.ask(detail::Keeper::Release{grant->revision}, forever);
}

Task<Lease> claim(Node node, std::string name) {
  static_cast<void>(detail::token_of(name));
  detail::Keeper::Claim request{std::move(name)};
  co_return co_await Ref<detail::Keeper>{node.state().keeper}.ask(std::move(request), forever);
}

Task<std::optional<std::string>> holder_of(Node node, std::string name) {
  const detail::Registry registry{node, detail::Urgency::foreground};
  const auto found = co_await registry.read_name(std::move(name));
  if (!found) co_return std::nullopt;
  const auto session = co_await registry.session_revision(found->message.session);
  co_return session ? std::optional{found->message.node} : std::nullopt;
}

Task<std::vector<std::string>> lease_holders(Node node) {
  const detail::Registry registry{node, detail::Urgency::foreground};
  std::vector<std::string> nodes = co_await registry.sessions();
  for (std::string& session : nodes) session.resize(std::min(session.size(), session.find('-')));
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  co_return nodes;
}

}  // namespace troupe::cluster
