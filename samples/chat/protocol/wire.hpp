#pragma once

#include <memory>
#include <optional>
#include <string>

#include "protocol/events.hpp"
#include "protocol/telnet.hpp"
#include "troupe/net.hpp"
#include "troupe/net/websocket.hpp"

namespace chat {

class Session;

/// An event in both protocols, so that a room encodes it once however many get it.
struct Encoded {
  explicit Encoded(const Event& event);

  troupe::Bytes lines;
  std::string json;
};

/// A client's connection, whichever protocol it speaks.
class Wire {
 public:
  virtual ~Wire() = default;

  /// From now on, input goes to `session`.
  virtual void read(troupe::Ref<Session> session) = 0;
  virtual void set_paused(bool is_paused) = 0;
  virtual void send(const Event& event) = 0;
  virtual void send(const Encoded& event) = 0;
  virtual void send(const TelnetAnswer& answer) = 0;
  virtual std::optional<troupe::net::Address> remote_address() const = 0;
};

std::unique_ptr<Wire> make_wire(troupe::net::Connection peer);
std::unique_ptr<Wire> make_wire(troupe::net::WebSocket peer);

}  // namespace chat
