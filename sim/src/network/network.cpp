// Handles, addresses, names and signals of the in-memory network.

#include "network/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "troupe/core/platform.hpp"
#include "troupe/net/address.hpp"
#include "troupe/timers/misuse.hpp"

namespace troupe::detail {
namespace {

// Closing a handle and looking a name up are plain functions, with no network to hand.
constinit thread_local Network* this_network = nullptr;

// Negative, so as not to be a descriptor, and never reused, so that one which outlives its
// simulation closes nothing in the next.
std::atomic<NativeHandle> last_virtual_handle = -1;

constexpr std::uint16_t first_ephemeral_port = 32768;

std::vector<Endpoint> parse_host_addresses(const std::string& name,
                                           const std::vector<std::string>& addresses) {
  std::vector<Endpoint> endpoints;
  for (const std::string& address : addresses) {
    const std::optional<Endpoint> endpoint = parse_ip(address);
    if (!endpoint) throw Misuse(fmt::format("host {}: '{}' is not an IP address", name, address));
    endpoints.push_back(*endpoint);
  }
  return endpoints;
}

}  // namespace

Network::Network(Timeline& timeline, const sim::Options& options) : timeline_(timeline) {
  set_faults(options.faults);
  hosts_["localhost"] = parse_host_addresses("localhost", {"127.0.0.1"});
  for (const auto& [name, addresses] : options.hosts) {
    hosts_[net::Address{name, 0}.host()] = parse_host_addresses(name, addresses);
  }
  this_network = this;
}

// Peers own each other, and packets their senders, until now.
Network::~Network() {
  this_network = nullptr;
  for (const std::weak_ptr<VirtualSocket>& stream : streams_) {
    if (const SocketPtr socket = stream.lock()) {
      socket->peer.reset();
      socket->arrivals.clear();
    }
  }
}

void Network::set_faults(const sim::Faults& faults) {
  for (const double probability : {faults.split, faults.short_write, faults.reset, faults.refusal,
                                   faults.stall, faults.partition, faults.datagram_loss,
                                   faults.datagram_duplication, faults.lookup_failure}) {
    if (probability >= 0 && probability <= 1) continue;
    throw Misuse(fmt::format("a fault's probability is from 0 to 1, not {}", probability));
  }
  if (faults.buffer_bytes == 0) throw Misuse("buffer_bytes must be at least 1");
  faults_ = faults;
  faults_.max_delay = std::max(faults.min_delay.length(), faults.max_delay.length());
  for (const auto& entry : open_) entry.second->notify();  // there may be room now
}

Handle Network::handle_for(const SocketPtr& socket) {
  const NativeHandle native = --last_virtual_handle;
  open_.emplace(native, socket);
  return {native, socket->kind, close_handle};
}

const SocketPtr& Network::socket_of(const Handle& handle) const {
  const auto found = open_.find(handle.native());
  if (found != open_.end()) return found->second;
  throw Misuse("a real descriptor cannot be simulated; only sockets made in the simulation can");
}

void Network::close_handle(NativeHandle native) noexcept {
  if (this_network == nullptr) return;
  Network& network = *this_network;
  const auto entry = network.open_.extract(native);
  if (!entry) return;
  const SocketPtr& socket = entry.mapped();
  network.bound_.erase({socket->kind, to_string(socket->local)});
  if (socket->kind == HandleKind::stream) network.close_stream(socket);
  for (const SocketPtr& unaccepted : std::exchange(socket->backlog, {})) {
    unaccepted->resets_on_close = true;
    network.close_stream(unaccepted);
  }
  socket->is_closed = true;
}

SocketPtr Network::bound_at(HandleKind kind, const Endpoint& endpoint) const {
  const Endpoint any_of_family{.family = endpoint.family, .port = endpoint.port};
  auto found = bound_.find({kind, to_string(endpoint)});
  if (found == bound_.end() && endpoint.family != Endpoint::Family::local) {
    found = bound_.find({kind, to_string(any_of_family)});
  }
  return found != bound_.end() ? found->second : nullptr;
}

std::uint16_t Network::free_port(HandleKind kind, Endpoint local) {
  for (unsigned tries = 0; tries < first_ephemeral_port; ++tries) {
    local.port = first_ephemeral_port + (ports_given_++ % first_ephemeral_port);
    if (!bound_at(kind, local)) return local.port;
  }
  throw std::system_error(socket_error_code(std::errc::address_in_use), "no port is free");
}

Handle Network::bind(HandleKind kind, Endpoint local) {
  const bool is_unix = local.family == Endpoint::Family::local;
  if (!is_unix && local.port == 0) local.port = free_port(kind, local);
  const bool is_any = !is_unix && local.ip == Endpoint{}.ip;
  const auto has_the_port = [&](const auto& entry) {
    const VirtualSocket& other = *entry.second;
    return other.kind == kind && other.local.family == local.family &&
           other.local.port == local.port;
  };
  if (bound_at(kind, local) || (is_any && std::ranges::any_of(bound_, has_the_port))) {
    throw std::system_error(socket_error_code(std::errc::address_in_use),
                            "cannot bind " + to_string(local));
  }
  const auto socket = std::make_shared<VirtualSocket>(VirtualSocket{.kind = kind, .local = local});
  if (!is_unix || !local.path.empty()) bound_[{kind, to_string(local)}] = socket;
  return handle_for(socket);
}

Handle Network::open_signals(std::span<const int> numbers) {
  return handle_for(std::make_shared<VirtualSocket>(
      VirtualSocket{.kind = HandleKind::pipe, .signals = {numbers.begin(), numbers.end()}}));
}

void Network::raise(int signal) {
  timeline_.note("signal {}", signal);
  for (const auto& entry : open_) {
    VirtualSocket& pipe = *entry.second;
    if (std::ranges::count(pipe.signals, signal) == 0) continue;
    pipe.inbox.push_back({Bytes{std::string(1, static_cast<char>(signal))}});
    ++pipe.inbox_bytes;
    pipe.notify();
  }
}

std::vector<Endpoint> Network::look_up(const std::string& host) {
  Network& network = *this_network;
  const auto found = network.hosts_.find(host);
  if (found == network.hosts_.end() || found->second.empty()) {
    throw std::system_error(
        socket_error_code(std::errc::host_unreachable),
        fmt::format("cannot look up '{}': it is not among the simulation's hosts", host));
  }
  if (network.happens(network.faults_.lookup_failure)) {
    network.timeline_.note("the lookup of {} fails", host);
    throw std::system_error(socket_error_code(std::errc::resource_unavailable_try_again),
                            fmt::format("cannot look up '{}'", host));
  }
  return found->second;
}

void Network::partition(const Endpoint& server, Duration length) {
  timeline_.note("{} is cut off for {:g} s", to_string(server),
                 std::chrono::duration<double>{length}.count());
  Instant& healing = healings_[to_string(server)];
  healing = std::max(healing, timeline_.after(length));
}

Instant Network::healing_of(const Endpoint& server) const {
  Instant latest{};
  if (healings_.empty()) return latest;
  for (const Endpoint& key : {server, Endpoint{.family = server.family, .port = server.port}}) {
    const auto found = healings_.find(to_string(key));
    if (found != healings_.end()) latest = std::max(latest, found->second);
  }
  return latest;
}

Endpoint Network::seen_from_peer(Endpoint local) {
  if (local.family == Endpoint::Family::local || local.ip != Endpoint{}.ip) return local;
  local.ip = local.family == Endpoint::Family::ipv4 ? decltype(local.ip){127, 0, 0, 1}
                                                    : parse_ip("::1").value_or(local).ip;
  return local;
}

}  // namespace troupe::detail
