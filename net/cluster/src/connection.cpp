#include "connection.hpp"

#include <fmt/format.h>
#include <nats/nats.h>

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "troupe/cluster/errors.hpp"
#include "troupe/core/log.hpp"

namespace troupe::cluster::detail {
namespace {

template <auto destroy>
struct Destroyer {
  void operator()(auto* handle) const { destroy(handle); }
};
template <class T, auto destroy>
using Owner = std::unique_ptr<T, Destroyer<destroy>>;
using NatsOptions = Owner<natsOptions, natsOptions_Destroy>;
using NatsSubscription = Owner<natsSubscription, natsSubscription_Destroy>;
using MessageCallback = std::function<void(Incoming)>;

void check(natsStatus status) {
  if (status == NATS_OK) return;
  natsStatus last = NATS_OK;
  const char* text = nats_GetLastError(&last);
  std::string_view why = last == status && text != nullptr ? text : natsStatus_GetText(status);
  // The library puts "(file:line): " first.
  if (why.starts_with('(')) why.remove_prefix(std::min(why.size(), why.find("): ") + 3));
  throw Unavailable(std::string{why});
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

// Callbacks can come after their handle is destroyed, so the last of them frees the closure.
template <class T>
T& closure_of(void* closure) {
  return *static_cast<T*>(closure);
}

void on_nats_message(natsConnection*, natsSubscription*, natsMsg* message, void* closure) {
  closure_of<MessageCallback>(closure)(Incoming{message});
}

void on_nats_unsubscribed(void* closure) { delete &closure_of<MessageCallback>(closure); }

void on_nats_closed(natsConnection*, void* closure) {
  const std::unique_ptr<Connection::Events> events{&closure_of<Connection::Events>(closure)};
  events->on_closed();
}

void on_nats_error(natsConnection*, natsSubscription*, natsStatus status, void* closure) {
  if (status == NATS_SLOW_CONSUMER) {
    closure_of<Connection::Events>(closure).on_overrun();
  } else {
    log::warning("the NATS server reports: {}", natsStatus_GetText(status));
  }
}

// nats.c pastes credentials into its JSON greeting as they are.
std::string escaped_for_greeting(const std::string& text) {
  const std::string quoted =
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return quoted.substr(1, quoted.size() - 2);
}

void set_identity(natsOptions* nats, const Options& options) {
  if (!options.user.empty()) {
    check(natsOptions_SetUserInfo(nats, escaped_for_greeting(options.user).c_str(),
                                  escaped_for_greeting(options.password).c_str()));
  }
  if (!options.token.empty())
    check(natsOptions_SetToken(nats, escaped_for_greeting(options.token).c_str()));
  if (const char* file = or_null(options.credentials_file)) {
    check(natsOptions_SetUserCredentialsFromFiles(nats, file, nullptr));
  }
}

void set_tls(natsOptions* nats, const Options& options, const Server& server) {
  const bool has_identity = !options.certificate_file.empty() || !options.key_file.empty();
  if (!server.wants_tls && options.ca_file.empty() && !has_identity) return;
  check(natsOptions_SetSecure(nats, true));
  // Whether the library checks the name unasked depends on how it was built.
  check(natsOptions_SetExpectedHostname(nats, server.host.c_str()));
  if (const char* file = or_null(options.ca_file)) {
    check(natsOptions_LoadCATrustedCertificates(nats, file));
  }
  if (has_identity) {
    check(natsOptions_LoadCertificatesChain(nats, options.certificate_file.c_str(),
                                            options.key_file.c_str()));
  }
}

}  // namespace

std::string_view Incoming::subject() const {
  return or_empty(natsMsg_GetSubject(static_cast<natsMsg*>(message_.get())));
}

std::string_view Incoming::reply() const {
  return or_empty(natsMsg_GetReply(static_cast<natsMsg*>(message_.get())));
}

std::string_view Incoming::payload() const {
  const auto* message = static_cast<natsMsg*>(message_.get());
  return {natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message))};
}

std::string_view Incoming::status() const {
  const char* status = nullptr;
  if (payload().empty())
    natsMsgHeader_Get(static_cast<natsMsg*>(message_.get()), "Status", &status);
  return or_empty(status);
}

void Incoming::Destroy::operator()(void* message) const {
  natsMsg_Destroy(static_cast<natsMsg*>(message));
}

struct Connection::Handles {
  std::int64_t timeout_ms = 0;
  Owner<natsConnection, natsConnection_Destroy> connection;
  std::unordered_map<std::uint64_t, NatsSubscription> subscriptions;
  // The reading thread of nats.c 3.4 uses a subscription without counting itself as an owner. So
  // one that has ended is kept until that thread has moved on, which the answer to a flush shows.
  std::vector<NatsSubscription> ended;
};

Connection::Connection(const Options& options, const Server& server, const std::string& client_name,
                       Events events)
    : handles_(std::make_unique<Handles>()) {
  // The library starts itself on first use, but not safely from two threads at once.
  static std::once_flag started;
  std::call_once(started, [] { static_cast<void>(nats_Open(-1)); });

  const Duration timeout =
      std::min<Duration>(options.server_timeout.length(), std::chrono::days{1});
  const std::int64_t ms = std::chrono::ceil<std::chrono::milliseconds>(timeout).count();
  handles_->timeout_ms = ms;
  natsOptions* nats = nullptr;
  check(natsOptions_Create(&nats));
  const NatsOptions owner{nats};
  check(natsOptions_SetURL(nats, escaped_for_greeting(server.url).c_str()));
  check(natsOptions_SetName(nats, client_name.c_str()));
  set_identity(nats, options);
  set_tls(nats, options, server);
  // The library's own reconnection gives up on some errors, and cannot say what it has lost.
  check(natsOptions_SetAllowReconnect(nats, false));
  check(natsOptions_SetTimeout(nats, ms));
  check(natsOptions_SetWriteDeadline(nats, ms));
  check(natsOptions_SetPingInterval(nats, (ms + 1) / 2));
  check(natsOptions_SetMaxPingsOut(nats, 2));
  check(natsOptions_SetMaxPendingMsgs(nats, 1 << 18));
  // One thread for all subscriptions, which also keeps the order among them.
  check(natsOptions_UseGlobalMessageDelivery(nats, true));

  auto closure = std::make_unique<Events>(std::move(events));
  check(natsOptions_SetClosedCB(nats, on_nats_closed, closure.get()));
  check(natsOptions_SetErrorHandler(nats, on_nats_error, closure.get()));
  natsConnection* connection = nullptr;
  check(natsConnection_Connect(&connection, nats));
  handles_->connection.reset(connection);
  std::ignore = closure.release();
}

Connection::~Connection() { natsConnection_Close(handles_->connection.get()); }

void Connection::subscribe(std::uint64_t id, const std::string& subject, bool is_shared,
                           MessageCallback on_message) {
  auto closure = std::make_unique<MessageCallback>(std::move(on_message));
  natsConnection* connection = handles_->connection.get();
  natsSubscription* subscription = nullptr;
  check(is_shared ? natsConnection_QueueSubscribe(&subscription, connection, subject.c_str(),
                                                  "troupe", on_nats_message, closure.get())
                  : natsConnection_Subscribe(&subscription, connection, subject.c_str(),
                                             on_nats_message, closure.get()));
  handles_->subscriptions[id].reset(subscription);
  // This fails if the connection has just closed. A callback may then still be running, and nothing
  // will say when it ends, so its closure has to stay.
  check(natsSubscription_SetOnCompleteCB(subscription, on_nats_unsubscribed, closure.release()));
}

void Connection::unsubscribe(std::uint64_t id) {
  auto entry = handles_->subscriptions.extract(id);
  if (!entry) return;
  // It fails only if the connection has closed, which has ended the subscription too.
  static_cast<void>(natsSubscription_Unsubscribe(entry.mapped().get()));
  handles_->ended.push_back(std::move(entry.mapped()));
}

void Connection::publish(const Packet& packet) {
  natsConnection* connection = handles_->connection.get();
  const char* subject = packet.subject.c_str();
  const char* data = packet.payload.data();
  const int size = static_cast<int>(packet.payload.size());
  if (packet.header != nullptr) {
    natsMsg* message = nullptr;
    check(natsMsg_Create(&message, subject, or_null(packet.reply), data, size));
    const Owner<natsMsg, natsMsg_Destroy> owner{message};
    check(natsMsgHeader_Set(message, packet.header, packet.header_value.c_str()));
    check(natsConnection_PublishMsg(connection, message));
  } else if (packet.reply.empty()) {
    check(natsConnection_Publish(connection, subject, data, size));
  } else {
    check(natsConnection_PublishRequest(connection, subject, packet.reply.c_str(), data, size));
  }
}

void Connection::flush() {
  check(natsConnection_FlushTimeout(handles_->connection.get(), handles_->timeout_ms));
  handles_->ended.clear();
}

bool Connection::is_closed() const { return natsConnection_IsClosed(handles_->connection.get()); }

std::size_t Connection::max_payload() const {
  return static_cast<std::size_t>(natsConnection_GetMaxPayload(handles_->connection.get()));
}

}  // namespace troupe::cluster::detail
