#include "listeners.hpp"

#include <chrono>

#include "socket_error.hpp"
#include "stream/stream_hub.hpp"
#include "troupe/core/log.hpp"

namespace troupe::detail {
namespace {

/// Closes a shard's listeners when shutdown begins.
class OpenListeners final : public Service {
 public:
  ~OpenListeners() override { close_all(); }
  void on_phase(Phase /*entered*/) override { close_all(); }

  List<Listeners> all;

 private:
  void close_all() {
    while (Listeners* listeners = all.pop_front()) listeners->close();
  }
};

}  // namespace

Listeners::Listeners(net::ServeOptions options, std::unique_ptr<Acceptor> acceptor)
    : address_(std::move(options.address)),
      max_connections_(options.max_connections),
      settings_(std::make_shared<StreamSettings>(std::move(options.connection))),
      acceptor_(std::move(acceptor)) {
  service<OpenListeners>().all.push_back(*this);
}

Endpoint Listeners::add(const Endpoint& local) {
  Handle handle = driver_.listen(local);
  if (local.family != Endpoint::Family::local) settings_->apply_to(handle);
  Endpoint bound = driver_.local_endpoint(handle).value_or(local);
  if (sockets_.empty()) address_ = bound;
  Socket& socket = sockets_.emplace_back(*this);
  socket.channel = &driver_.attach(std::move(handle), socket);
  if (this_phase() == Phase::running) driver_.start_input(*socket.channel);
  return bound;
}

void Listeners::close() noexcept {
  for (const Socket& socket : sockets_) driver_.close(*socket.channel);
  sockets_.clear();
  disarm();
  Link<Listeners>::unlink();
}

void Listeners::destroy(std::unique_ptr<Listeners> listeners) noexcept {
  if (here->shard != nullptr && here->port == listeners->port_) return;
  const Id home = port_id(listeners->port_);
  post_call(home, [listeners = std::move(listeners)]() mutable { listeners.reset(); });
}

void Listeners::accept(Handle socket) {
  net::Traffic& traffic = service<StreamHub>().traffic;
  if (connections() >= max_connections_) {
    ++traffic.refused;
    if (may_complain(complained_of_limit_)) {
      log::warning("{} has its max_connections of {}, and is turning clients away", address_,
                   max_connections_);
    }
    return;
  }
  ++traffic.accepted;
  try {
    const std::shared_ptr<Acceptor> acceptor = acceptor_;  // it may destroy the server
    acceptor->accept(net::Connection{StreamRef{new Stream(std::move(socket), settings_, nullptr)}});
  } catch (...) {
    log::error("closed a new connection: {}", describe(std::current_exception()));
  }
}

// Nothing tells when a descriptor is free again. Meanwhile, clients wait in the system's backlog.
void Listeners::retry_later(std::error_code error) {
  if (may_complain(complained_of_error_)) {
    log::error("{} cannot accept connections for now: {}", address_, describe_socket_error(error));
  }
  arm(*here->alarms, std::chrono::milliseconds{50});
}

void Listeners::ring() {
  for (const Socket& socket : sockets_) driver_.start_input(*socket.channel);
}

// Once for each spell of trouble: it says nothing more until a minute has passed without any.
bool Listeners::may_complain(std::optional<Instant>& last) {
  const std::optional<Instant> former = std::exchange(last, now());
  return !former || *last - *former > std::chrono::minutes{1};
}

}  // namespace troupe::detail
