// What each command does. While one is suspended, the session's other messages wait, so no live
// line can slip into the middle of an answer.

#include <algorithm>
#include <utility>

#include "actors/session.hpp"
#include "protocol/text.hpp"

namespace chat {

troupe::Task<> Session::admit() {
  nick_ = co_await house_->directory.ask(Arrive{self()}, patience);
  std::vector<Failure> failures;
  try {
    if (!opening_.nick.empty()) {
      co_await house_->directory.ask(Rename{self().id(), opening_.nick}, patience);
      nick_ = opening_.nick;
    }
  } catch (const troupe::Refused& refusal) {
    failures.push_back({refusal.what(), "nick"});
  }

  std::optional<Joined> joined;
  try {
    joined = co_await enter(opening_.join);
  } catch (const troupe::Refused& refusal) {
    failures.push_back({refusal.what(), "join"});
  }
  if (!joined) joined = co_await enter({lobby, opening_.join.count});

  wire_->send(Welcome{nick_, room_});
  if (opening_.join.count > 0) wire_->send(*joined);
  for (const Failure& failure : failures) wire_->send(failure);
}

// History up to the seat's `latest` and news after it meet exactly, with no gap and no repeat.
troupe::Task<Joined> Session::enter(command::Join join) {
  const bool is_moving = join.room != room_;
  Seat seat = seat_;
  Page page;
  try {
    if (is_moving) seat = co_await take_seat(join);
    if (join.count > 0) {
      page = co_await house_->history.ask(Read{join.room, join.count, join.after, seat.latest + 1},
                                          patience);
    }
    if (is_moving) co_await house_->directory.ask(Move{self().id(), join.room}, patience);
  } catch (const troupe::Refused&) {
    if (is_moving) house_->rooms[join.room].send(Leave{self()});
    throw;
  }
  if (is_moving && is_admitted()) {
    unwatch(seat_.room);
    seat_.room.send(Leave{self()});
  }
  watch(seat.room);
  room_ = std::move(join.room);
  seat_ = seat;
  co_return Joined{room_, seat_.latest, std::move(page)};
}

// A client that comes from another node may have seen messages that this one is yet to hear.
troupe::Task<Seat> Session::take_seat(const command::Join& join) {
  Seat seat = co_await house_->rooms[join.room].ask(Enter{self()}, patience);
  if (seat.latest >= join.after) co_return seat;
  Read newest{join.room, 1};
  const Page page = co_await house_->history.ask(std::move(newest), patience);
  const Sequence seen = page.messages.empty() ? 0 : std::min(page.messages[0].sequence, join.after);
  if (seat.latest >= seen) co_return seat;
  co_await seat.room.ask(CatchUp{seen}, 2 * patience);
  co_return co_await house_->rooms[join.room].ask(Enter{self()}, patience);
}

troupe::Task<> Session::run(command::Say say) {
  ++unconfirmed_;
  seat_.room.send(Post{self(), {nick_, std::move(say.text)}});
  co_return;
}

troupe::Task<> Session::run(command::Nick nick) {
  co_await house_->directory.ask(Rename{self().id(), nick.nick}, patience);
  nick_ = std::move(nick.nick);
  wire_->send(Renamed{nick_});
}

troupe::Task<> Session::run(command::Join join) { wire_->send(co_await enter(std::move(join))); }

troupe::Task<> Session::run(command::Msg msg) {
  std::string to = co_await house_->directory.ask(Whisper{nick_, msg.to, msg.text}, patience);
  wire_->send(PrivateSent{std::move(to), std::move(msg.text)});
}

troupe::Task<> Session::run(command::History history) {
  // Later messages are on their way as news.
  const Sequence end = seat_.latest + 1;
  const Read read{
      .room = room_, .count = history.count, .before = std::min(history.before.value_or(end), end)};
  Page page = co_await house_->history.ask(read, patience);
  wire_->send(Recalled{room_, std::move(page)});
}

troupe::Task<> Session::run(command::Password password) {
  if (is_admitted()) co_return wire_->send(Notice{"no password is needed now"});
  if (is_closing_time_) throw troupe::Refused("the server is shutting down");
  co_await pass(house_->doorkeeper, {wire_->remote_address(), std::move(password.password)});
  co_await admit();
}

troupe::Task<> Session::run(command::Who) {
  std::vector<std::string> nicks = co_await house_->directory.ask(ListNicks{room_}, patience);
  std::ranges::sort(nicks, {}, lower_case);
  wire_->send(NickList{room_, std::move(nicks)});
}

troupe::Task<> Session::run(command::Rooms) {
  std::vector<RoomSize> rooms = co_await house_->directory.ask(ListRooms{}, patience);
  wire_->send(RoomList{std::move(rooms)});
}

troupe::Task<> Session::run(command::Help) {
  for (const char* line : {
           "/nick NAME       choose your name",
           "/join ROOM       move to a room, or open one",
           "/msg NICK TEXT   send a private message",
           "/history [N]     show this room's last N messages",
           "/who, /rooms     list who is here, or the open rooms",
           "//text           say /text",
           "/quit            leave",
       }) {
    wire_->send(Notice{line});
  }
  co_return;
}

troupe::Task<> Session::run(command::Quit quit) {
  // Whoever sees this connection end finds the nick free.
  if (is_admitted()) co_await house_->directory.ask(Depart{self().id()}, patience);
  if (!quit.is_silent) wire_->send(Notice{"goodbye"});
  is_leaving_ = true;
  self().stop();  // after the private messages that are waiting
}

troupe::Task<> Session::run(command::Invalid invalid) {
  wire_->send(Failure{std::move(invalid.reason)});
  co_return;
}

}  // namespace chat
