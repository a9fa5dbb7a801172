// TCP and Unix streams of the in-memory network.

#include <algorithm>
#include <utility>

#include "network/network.hpp"
#include "troupe/core/platform.hpp"

namespace troupe::detail {
namespace {

constexpr std::size_t max_virtual_read = std::size_t{64} * 1024;

void receive_reset(VirtualSocket& socket) {
  if (std::exchange(socket.is_broken, true)) return;
  socket.error = socket_error_code(socket.has_input_ended ? std::errc::broken_pipe
                                                          : std::errc::connection_reset);
  socket.notify();
}

}  // namespace

SocketPtr Network::new_stream(Endpoint local, Endpoint remote) {
  auto socket = std::make_shared<VirtualSocket>(
      VirtualSocket{.local = std::move(local), .remote = std::move(remote)});
  if (streams_.size() == streams_.capacity()) {
    std::erase_if(streams_, [](const auto& stream) { return stream.expired(); });
    streams_.reserve(2 * streams_.size());
  }
  streams_.push_back(socket);
  return socket;
}

// Each packet is one event, which brings the oldest that is under way. So order is kept.
void Network::transmit(const SocketPtr& from, std::function<void()> arrive) {
  from->arrivals.push_back(std::move(arrive));
  timeline_.schedule(timeline_.after(delay()), [this, from] { arrive_in_order(from); });
}

void Network::arrive_in_order(const SocketPtr& from) {
  const Instant healing = std::max(from->stalled_until, healing_of(from->server()));
  if (healing > timeline_.time()) {
    timeline_.schedule(saturating_add(healing, delay()), [this, from] { arrive_in_order(from); });
    return;
  }
  const std::function<void()> arrive = std::move(from->arrivals.front());
  from->arrivals.pop_front();
  arrive();
}

Handle Network::connect(const Endpoint& remote) {
  Endpoint local = seen_from_peer({.family = remote.family});
  if (local.family != Endpoint::Family::local) local.port = free_port(HandleKind::listener, local);
  const SocketPtr client = new_stream(local, seen_from_peer(remote));
  transmit(client, [this, client] { accept(client); });
  return handle_for(client);
}

void Network::accept(const SocketPtr& client) {
  if (client->is_closed) return;
  const SocketPtr listener = bound_at(HandleKind::listener, client->remote);
  const bool is_refused = !listener || happens(faults_.refusal);
  timeline_.note("{} {} {}", to_string(client->remote), is_refused ? "refuses" : "accepts",
                 to_string(client->local));
  if (is_refused) {
    client->error =
        socket_error_code(listener || client->is_tcp() ? std::errc::connection_refused
                                                       : std::errc::no_such_file_or_directory);
    client->notify();
    return;
  }
  const SocketPtr server = new_stream(client->remote, client->local);
  server->is_accepted = server->is_connected = true;
  server->resets_on_close = listener->resets_on_close;
  server->peer = client;
  client->peer = server;
  listener->backlog.push_back(server);
  listener->notify();
  transmit(server, [client] {
    client->is_connected = true;
    client->notify();
  });
}

std::size_t Network::room_to_send(const VirtualSocket& socket) const {
  const std::size_t held = socket.bytes_under_way + (socket.peer ? socket.peer->inbox_bytes : 0);
  return faults_.buffer_bytes - std::min(held, faults_.buffer_bytes);
}

std::optional<Sent> Network::send(const SocketPtr& socket, std::span<const Bytes> pieces) {
  if (socket->is_tcp() && !socket->is_broken && happens(faults_.reset)) break_connection(socket);
  if (socket->error) return Sent{.error = std::exchange(socket->error, {})};
  if (socket->is_broken || socket->has_output_ended) {
    return Sent{.error = socket_error_code(std::errc::broken_pipe)};
  }
  const std::size_t room = room_to_send(*socket);
  if (room == 0) return std::nullopt;

  std::string bytes;
  for (const Bytes& piece : pieces.first(std::min(pieces.size(), Driver::max_send_pieces))) {
    bytes += piece.view().substr(0, room - bytes.size());
  }
  if (happens(faults_.short_write)) bytes.resize(1 + timeline_.random.below(bytes.size()));
  if (socket->is_tcp() && happens(faults_.partition)) partition(socket->server(), outage());
  if (happens(faults_.stall)) {
    timeline_.note("{} stalls", to_string(socket->remote));
    socket->stalled_until = std::max(socket->stalled_until, timeline_.after(outage()));
  }

  socket->bytes_under_way += bytes.size();
  transmit(socket, [this, socket, peer = socket->peer, content = Bytes{bytes}] {
    socket->bytes_under_way -= content.size();
    if (socket->is_broken || peer->is_broken) return;
    if (peer->is_closed) {
      send_reset(peer, socket);
      return;
    }
    if (timeline_.trace != nullptr) {
      timeline_.note("{} <- {} bytes from {}", to_string(peer->local), content.size(),
                     to_string(socket->local));
    }
    peer->inbox.push_back({content});
    peer->inbox_bytes += content.size();
    peer->notify();
  });
  return Sent{.count = bytes.size()};
}

std::string Network::read(VirtualSocket& socket) {
  std::size_t count = std::min(socket.inbox_bytes, max_virtual_read);
  if (happens(faults_.split)) count = 1 + timeline_.random.below(count);
  std::string bytes;
  while (bytes.size() < count) {
    Bytes& first = socket.inbox.front().bytes;
    const std::size_t taken = std::min(first.size(), count - bytes.size());
    bytes += first.view().substr(0, taken);
    first = first.slice(taken);
    if (first.empty()) socket.inbox.pop_front();
  }
  socket.inbox_bytes -= count;
  if (socket.peer) socket.peer->notify();
  return bytes;
}

void Network::shutdown_write(const SocketPtr& socket) {
  if (std::exchange(socket->has_output_ended, true) || socket->is_broken) return;
  transmit(socket, [socket, peer = socket->peer] {
    if (socket->is_broken || peer->is_broken) return;
    peer->has_input_ended = true;
    peer->notify();
  });
}

void Network::close_stream(const SocketPtr& socket) {
  if (socket->peer && !socket->is_broken) {
    if (socket->resets_on_close || socket->inbox_bytes != 0) {
      send_reset(socket, socket->peer);
    } else {
      shutdown_write(socket);
    }
  }
  socket->is_closed = true;
  socket->peer.reset();
}

// A Unix socket hands its bytes over as they are written, so only TCP loses them.
void Network::send_reset(const SocketPtr& from, const SocketPtr& to) {
  if (from->is_tcp()) from->is_broken = true;
  transmit(from, [to] { receive_reset(*to); });
}

void Network::break_connection(const SocketPtr& socket) {
  timeline_.note("the connection of {} and {} is reset", to_string(socket->local),
                 to_string(socket->remote));
  receive_reset(*socket);
  send_reset(socket, socket->peer);
}

void Network::reset_connections() {
  for (const std::weak_ptr<VirtualSocket>& stream : streams_) {
    const SocketPtr socket = stream.lock();
    if (socket && socket->is_tcp() && socket->peer && !socket->is_broken) break_connection(socket);
  }
}

}  // namespace troupe::detail
