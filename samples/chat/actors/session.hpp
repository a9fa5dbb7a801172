#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <string>

#include "actors/house.hpp"
#include "actors/pace.hpp"
#include "protocol/commands.hpp"
#include "protocol/wire.hpp"
#include "troupe/net.hpp"
#include "troupe/net/websocket.hpp"

namespace chat {

/// How a client would like to start. A browser that reconnects asks for what it had.
struct Opening {
  std::string nick{};
  command::Join join{lobby};
};

/// One client, in either protocol. session.cpp decides when a command runs, and
/// session_commands.cpp what it does.
class Session : public troupe::Actor<Session> {
 public:
  struct Proceed {};
  struct TooLate {};

  Session(troupe::net::Connection peer, SharedHouse house);
  Session(troupe::net::WebSocket peer, SharedHouse house, Opening opening);

  troupe::Task<> on(troupe::Started);
  void on(troupe::Stopping);

  // From the client.
  troupe::Task<> on(troupe::net::Line line);
  troupe::Task<> on(troupe::net::LineTooLong);
  void on(const TelnetAnswer& answer) { wire_->send(answer); }
  troupe::Task<> on(troupe::net::WebSocketMessage message);
  troupe::Task<> on(troupe::net::Closed closed);

  // From the rest of the service.
  void on(const News& news);
  void on(const Private& message) { wire_->send(message); }
  void on(NickLost lost);
  troupe::Task<> on(Posted posted);
  troupe::Task<> on(LastOrders);
  void on(const troupe::Stopped& room);

  // From its own timers.
  troupe::Task<> on(Proceed) { return run_backlog(); }
  void on(TooLate);

 private:
  void turn_out(std::string reason);
  troupe::Task<> take(Command command);
  troupe::Task<> run_backlog();
  bool may_run(const Command& command);
  troupe::Task<> run_or_explain(Command command);

  troupe::Task<> admit();
  troupe::Task<Joined> enter(command::Join join);
  troupe::Task<Seat> take_seat(const command::Join& join);
  troupe::Task<> run(command::Say say);
  troupe::Task<> run(command::Nick nick);
  troupe::Task<> run(command::Join join);
  troupe::Task<> run(command::Msg msg);
  troupe::Task<> run(command::History history);
  troupe::Task<> run(command::Password password);
  troupe::Task<> run(command::Who);
  troupe::Task<> run(command::Rooms);
  troupe::Task<> run(command::Help);
  troupe::Task<> run(command::Quit);
  troupe::Task<> run(command::Invalid invalid);

  bool is_admitted() const { return !room_.empty(); }

  std::unique_ptr<Wire> wire_;
  SharedHouse house_;
  Opening opening_;

  std::string nick_;
  std::string room_;
  Seat seat_;  // its `latest` is the last message that the client has been sent

  std::list<Command> backlog_;   // while anything waits here, the connection is not read
  std::size_t unconfirmed_ = 0;  // posts
  Pace pace_{house_->rate};
  troupe::Timer pace_timer_;
  bool has_spoken_ = false;
  bool is_closing_time_ = false;
  bool is_leaving_ = false;
};

}  // namespace chat
