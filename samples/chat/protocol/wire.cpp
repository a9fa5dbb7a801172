#include "protocol/wire.hpp"

#include <utility>

#include "actors/session.hpp"
#include "protocol/json_codec.hpp"
#include "protocol/line_codec.hpp"

namespace chat {
namespace {

namespace net = troupe::net;

template <class Peer>
class WireOver : public Wire {
 public:
  explicit WireOver(Peer connected) : peer(std::move(connected)) {}

  void set_paused(bool is_paused) override {
    is_paused ? peer.pause_reading() : peer.resume_reading();
  }
  std::optional<net::Address> remote_address() const override { return peer.remote_address(); }

 protected:
  Peer peer;
};

class LineWire final : public WireOver<net::Connection> {
 public:
  using WireOver::WireOver;

  void read(troupe::Ref<Session> session) override { peer.read(session, TelnetLines{}); }
  void send(const Event& event) override { peer.write(to_lines(event)); }
  void send(const Encoded& event) override { peer.write(event.lines); }
  void send(const TelnetAnswer& answer) override { peer.write(answer.bytes); }
};

class JsonWire final : public WireOver<net::WebSocket> {
 public:
  using WireOver::WireOver;

  void read(troupe::Ref<Session> session) override { peer.read(session); }
  void send(const Event& event) override { peer.send(to_json(event)); }
  void send(const Encoded& event) override { peer.send(event.json); }
  void send(const TelnetAnswer&) override {}
};

}  // namespace

Encoded::Encoded(const Event& event) : lines(to_lines(event)), json(to_json(event)) {}

std::unique_ptr<Wire> make_wire(net::Connection peer) {
  return std::make_unique<LineWire>(std::move(peer));
}

std::unique_ptr<Wire> make_wire(net::WebSocket peer) {
  return std::make_unique<JsonWire>(std::move(peer));
}

}  // namespace chat
