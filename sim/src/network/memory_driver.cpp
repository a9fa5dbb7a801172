#include "network/memory_driver.hpp"

#include <algorithm>
#include <utility>

#include "troupe/timers/misuse.hpp"

namespace troupe::detail {

bool MemoryDriver::Channel::can_finish_connecting() const {
  return is_connecting && (socket->is_connected || socket->error);
}

bool MemoryDriver::Channel::can_send_again() const {
  return wants_room && (socket->is_broken || driver.network_.is_worth_sending(*socket));
}

bool MemoryDriver::Channel::can_take_input() const {
  return wants_input && (!socket->inbox.empty() || !socket->backlog.empty() ||
                         socket->has_input_ended || socket->is_broken);
}

void MemoryDriver::Channel::on_change() {
  if (is_linked() || !(can_finish_connecting() || can_send_again() || can_take_input())) return;
  driver.ready_.push_back(*this);
  driver.has_completions_ = true;
  driver.wake();
}

std::size_t MemoryDriver::dispatch() {
  List<Channel> due;
  due.splice(ready_);
  has_completions_ = false;
  std::size_t count = 0;
  for (; !due.empty(); ++count) {
    Channel& channel = *due.pop_front();
    const SocketPtr socket = channel.socket;
    serve(channel);  // which may destroy it
    socket->notify();
  }
  return count;
}

void MemoryDriver::serve(Channel& channel) {
  VirtualSocket& socket = *channel.socket;
  if (channel.can_finish_connecting()) {
    channel.is_connecting = false;
    socket.listener = nullptr;
    if (socket.is_connected) {
      channel.observer->on_connected(std::move(channel.handle), {});
    } else {
      channel.observer->on_connected({}, socket.error);
    }
  } else if (channel.can_send_again()) {
    channel.wants_room = false;
    channel.observer->on_sent({});
  } else if (channel.can_take_input()) {
    serve_input(channel);
  }
}

void MemoryDriver::serve_input(Channel& channel) {
  VirtualSocket& socket = *channel.socket;
  IoObserver& observer = *channel.observer;
  if (socket.kind == HandleKind::listener) {
    Handle accepted = network_.handle_for(socket.backlog.front());
    socket.backlog.pop_front();
    observer.on_accepted(std::move(accepted));
  } else if (socket.kind == HandleKind::datagram) {
    const VirtualSocket::Packet packet = std::move(socket.inbox.front());
    socket.inbox.pop_front();
    socket.inbox_bytes -= packet.bytes.size();
    observer.on_datagram(packet.bytes.view(), packet.from);
  } else if (!socket.inbox.empty()) {
    observer.on_received(network_.read(socket));
  } else {
    channel.wants_input = false;
    observer.on_input_ended(socket.has_input_ended ? std::error_code{}
                                                   : std::exchange(socket.error, {}));
  }
}

Handle MemoryDriver::listen(const Endpoint& local) {
  return network_.bind(HandleKind::listener, local);
}

Handle MemoryDriver::open_datagram(const Endpoint& local) {
  return network_.bind(HandleKind::datagram, local);
}

Pipe MemoryDriver::open_pipe() {
  throw Misuse("pipes and child processes cannot be simulated; put an actor in their place");
}

Handle MemoryDriver::open_signals(std::span<const int> numbers) {
  return network_.open_signals(numbers);
}

std::error_code MemoryDriver::set_option(const Handle& socket, SocketOption option, int value) {
  if (option == SocketOption::reset_on_close) {
    network_.socket_of(socket)->resets_on_close = value != 0;
  }
  return {};
}

std::optional<Endpoint> MemoryDriver::local_endpoint(const Handle& socket) {
  return network_.socket_of(socket)->local;
}

std::optional<Endpoint> MemoryDriver::remote_endpoint(const Handle& socket) {
  const VirtualSocket& stream = *network_.socket_of(socket);
  return stream.is_connected ? std::optional{stream.remote} : std::nullopt;
}

std::size_t MemoryDriver::unacknowledged_bytes(const Handle& stream) {
  return network_.socket_of(stream)->bytes_under_way;
}

IoChannel& MemoryDriver::attach(Handle handle, IoObserver& observer) {
  auto* channel = new Channel{*this, network_.socket_of(handle)};
  channel->handle = std::move(handle);
  channel->observer = &observer;
  channel->socket->listener = channel;
  ++channel_count_;
  return *channel;
}

IoChannel& MemoryDriver::connect(const Endpoint& remote, IoObserver& observer) {
  auto& channel = static_cast<Channel&>(attach(network_.connect(remote), observer));
  channel.is_connecting = true;
  return channel;
}

void MemoryDriver::close(IoChannel& channel) {
  const auto* own = static_cast<Channel*>(&channel);
  if (own->socket->listener == own) own->socket->listener = nullptr;
  delete own;
  --channel_count_;
}

void MemoryDriver::start_input(IoChannel& channel) {
  auto& own = static_cast<Channel&>(channel);
  own.wants_input = true;
  own.on_change();
}

void MemoryDriver::stop_input(IoChannel& channel) {
  static_cast<Channel&>(channel).wants_input = false;
}

std::optional<Sent> MemoryDriver::send(IoChannel& channel, std::span<const Bytes> pieces) {
  auto& own = static_cast<Channel&>(channel);
  const std::optional<Sent> sent = network_.send(own.socket, pieces);
  own.wants_room = !sent;
  return sent;
}

std::optional<Sent> MemoryDriver::send_datagrams(IoChannel& channel,
                                                 std::span<const OutgoingDatagram> datagrams) {
  auto& own = static_cast<Channel&>(channel);
  own.was_full = !own.was_full && network_.is_short_of_room();
  if (own.was_full) {
    own.wants_room = true;
    own.on_change();
    return std::nullopt;
  }
  Sent sent;
  for (; sent.count < std::min(datagrams.size(), max_send_pieces); ++sent.count) {
    sent.error = network_.send_datagram(*own.socket, datagrams[sent.count]);
    if (sent.error) break;
  }
  return sent;
}

std::error_code MemoryDriver::shutdown_write(IoChannel& channel) {
  network_.shutdown_write(static_cast<Channel&>(channel).socket);
  return {};
}

void MemoryDriver::await_ready(IoChannel& /*channel*/, Direction /*direction*/) {
  throw Misuse("another library's descriptor cannot be simulated");
}

}  // namespace troupe::detail
