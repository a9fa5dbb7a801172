// Channels, their interest, and the list of those that are ready.

#include "posix/reactor.hpp"

#include <algorithm>

#include "posix/system_calls.hpp"
#include "sockets/socket_address.hpp"

namespace troupe::detail {

Reactor::~Reactor() {
  for (Source* source : std::span{ready_}.subspan(next_ready_)) release(*source);
}

bool Reactor::wait(std::optional<std::chrono::nanoseconds> timeout) {
  if (next_ready_ < gathered_) return true;
  ready_.erase(ready_.begin(), ready_.begin() + static_cast<std::ptrdiff_t>(next_ready_));
  next_ready_ = 0;
  gather(ready_.empty() ? timeout : std::chrono::nanoseconds{});
  gathered_ = ready_.size();
  return !ready_.empty();
}

std::size_t Reactor::dispatch() {
  const std::size_t limit = std::min(ready_.size() - next_ready_, max_events);
  std::size_t count = 0;
  for (bytes_dispatched_ = 0; count < limit && bytes_dispatched_ < max_bytes; ++count) {
    Source& source = *ready_[next_ready_++];
    const Interest ready = std::exchange(source.ready, 0);
    if ((ready & source.registered & ~source.wanted) != 0) change_interest(source, source.wanted);
    serve(source, ready);
    if (source.always_ready) want(source, 0);
    release(source);
  }
  has_completions_ = next_ready_ < ready_.size();
  return count;
}

IoChannel& Reactor::attach(Handle handle, IoObserver& observer) {
  auto* source = new Source{{std::move(handle), &observer}};
  ++channel_count_;
  return *source;
}

IoChannel& Reactor::connect(const Endpoint& remote, IoObserver& observer) {
  SocketAddress address{remote};
  Handle socket = own_descriptor(open_socket(address.family(), SOCK_STREAM), HandleKind::stream,
                                 "cannot open a socket");
  if (::connect(descriptor_of(socket), address.get(), address.length) != 0 &&
      errno != EINPROGRESS) {
    throw std::system_error(last_error());
  }
  auto& source = static_cast<Source&>(attach(std::move(socket), observer));
  source.connecting = true;
  want(source, writable);
  return source;
}

void Reactor::close(IoChannel& channel) {
  auto& source = static_cast<Source&>(channel);
  source.observer = nullptr;
  source.wanted = 0;
  change_interest(source, 0);
  source.handle = {};
  release(source);
}

void Reactor::start_input(IoChannel& channel) { want(static_cast<Source&>(channel), readable); }

void Reactor::stop_input(IoChannel& channel) { static_cast<Source&>(channel).wanted &= ~readable; }

void Reactor::await_ready(IoChannel& channel, Direction direction) {
  want(static_cast<Source&>(channel), direction == Direction::read ? readable : writable);
}

void Reactor::report(Source& source, Interest ready) {
  if (source.ready == 0) {
    ready_.push_back(&source);
    ++source.holds;
  }
  source.ready |= ready;
  has_completions_ = true;
}

void Reactor::want(Source& source, Interest interest) {
  source.wanted |= interest;
  if ((source.wanted & ~source.registered) == 0) return;
  if (!source.always_ready) change_interest(source, source.wanted | source.registered);
  if (source.always_ready || source.failure != 0) report(source, source.wanted);
}

void Reactor::change_interest(Source& source, Interest interest) {
  if (interest == source.registered) return;
  const int error = set_interest(source, interest);
  if (error == 0 || interest == 0) {
    source.registered = interest;
  } else if (error == EPERM) {
    source.always_ready = true;
  } else {
    source.failure = static_cast<std::int16_t>(error);
  }
}

void Reactor::serve(Source& source, Interest ready) {
  if ((ready & source.wanted & readable) != 0) serve_input(source);
  if ((ready & source.wanted & writable) != 0) serve_output(source);
}

void Reactor::release(Source& source) {
  if (--source.holds != 0) return;
  delete &source;
  --channel_count_;
}

void Reactor::finish_connecting(Source& source) {
  int error = source.failure;
  socklen_t length = sizeof error;
  if (error == 0) ::getsockopt(descriptor_of(source.handle), SOL_SOCKET, SO_ERROR, &error, &length);
  change_interest(source, 0);
  if (error != 0) {
    source.observer->on_connected({}, error_from(error));
  } else {
    source.observer->on_connected(std::move(source.handle), {});
  }
}

}  // namespace troupe::detail
