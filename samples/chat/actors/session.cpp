#include "actors/session.hpp"

#include <chrono>
#include <utility>

#include "protocol/json_codec.hpp"
#include "protocol/line_codec.hpp"
#include "protocol/text.hpp"

namespace chat {
namespace {

constexpr std::chrono::seconds time_for_password{60};

/// How many of one client's messages may be on their way to the disk together.
constexpr std::size_t max_unconfirmed = 256;

bool is_http_request(std::string_view line) {
  return (line.starts_with("GET /") || line.starts_with("POST /")) && line.ends_with(" HTTP/1.1");
}

}  // namespace

Session::Session(troupe::net::Connection peer, SharedHouse house)
    : wire_(make_wire(std::move(peer))), house_(std::move(house)) {}

Session::Session(troupe::net::WebSocket peer, SharedHouse house, Opening opening)
    : wire_(make_wire(std::move(peer))), house_(std::move(house)), opening_(std::move(opening)) {}

troupe::Task<> Session::on(troupe::Started) {
  wire_->read(self());
  co_await house_->last_orders.subscribe(self());
  if (house_->doorkeeper) {
    wire_->send(PasswordNeeded{});
    after(time_for_password, TooLate{});
    co_return;
  }
  try {
    co_await admit();
  } catch (const troupe::Refused& refusal) {
    turn_out(fmt::format("try again later: {}", refusal.what()));
  }
}

void Session::on(troupe::Stopping) {
  if (!is_leaving_) wire_->send(Notice{"the server is shutting down"});
}

troupe::Task<> Session::on(troupe::net::Line line) {
  if (trimmed(line.text()).empty()) co_return;
  // Otherwise any web page could speak here, by having its visitor's browser post to this port.
  if (!std::exchange(has_spoken_, true) && is_http_request(line.text())) {
    wire_->send(Failure{"this port is for nc and telnet; the web page is on the other one"});
    co_return co_await take(command::Quit{});
  }
  co_await take(parse_line(line.text()));
}

troupe::Task<> Session::on(troupe::net::LineTooLong) {
  return take(
      command::Invalid{fmt::format("the line is too long: the limit is {} bytes", max_line_bytes)});
}

troupe::Task<> Session::on(troupe::net::WebSocketMessage message) {
  return take(parse_json(message.text()));
}

troupe::Task<> Session::on(troupe::net::Closed closed) {
  if (closed.error == troupe::net::Error::write_limit) {
    troupe::log::info("dropped {}, which had stopped reading", nick_);
  }
  return take(command::Quit{.is_silent = true});
}

void Session::on(const News& news) {
  // News of a former room may have been on its way when the client moved.
  if (news.room != seat_.room || news.not_for == self().id()) return;
  if (news.latest != 0) {
    if (news.latest <= seat_.latest) return;
    seat_.latest = news.latest;
  }
  wire_->send(news.event);
}

void Session::on(NickLost lost) {
  wire_->send(
      Failure{fmt::format("someone took the nick {} while this server was cut off", nick_)});
  nick_ = std::move(lost.guest_nick);
  wire_->send(Renamed{nick_});
}

troupe::Task<> Session::on(Posted posted) {
  if (posted.error.empty()) {
    ++house_->tally->stored;
  } else {
    ++house_->tally->failed;
    wire_->send(Failure{"your message was not said, as it could not be stored: " + posted.error});
  }
  --unconfirmed_;
  return run_backlog();
}

troupe::Task<> Session::on(LastOrders) {
  is_closing_time_ = true;
  return run_backlog();
}

void Session::on(const troupe::Stopped& room) {
  if (room.error) turn_out("this room has failed; please connect again");
}

void Session::on(TooLate) {
  if (!is_admitted()) turn_out("no password came in time");
}

void Session::turn_out(std::string reason) {
  wire_->send(Failure{std::move(reason)});
  is_leaving_ = true;
  stop();
}

troupe::Task<> Session::take(Command command) {
  backlog_.push_back(std::move(command));
  return run_backlog();
}

troupe::Task<> Session::run_backlog() {
  while (!is_leaving_ && !backlog_.empty() && may_run(backlog_.front())) {
    Command command = std::move(backlog_.front());
    backlog_.pop_front();
    co_await run_or_explain(std::move(command));
  }
  wire_->set_paused(is_leaving_ || !backlog_.empty());
}

// Messages follow one another without waiting for the disk. Anything else waits until they have
// been said, so that lines take effect, and are answered, in the order sent.
bool Session::may_run(const Command& command) {
  const bool is_say = std::holds_alternative<command::Say>(command);
  if (unconfirmed_ >= (is_say ? max_unconfirmed : 1)) return false;
  const troupe::Duration wait = is_closing_time_ ? troupe::Duration{} : pace_.take();
  if (wait == troupe::Duration{}) return true;
  pace_timer_.cancel();
  pace_timer_ = after(wait, Proceed{});
  return false;
}

troupe::Task<> Session::run_or_explain(Command command) {
  const std::string name{name_of(command)};
  try {
    // A line that is invalid may be the password, so its own fault is the one to name.
    const bool is_invalid = std::holds_alternative<command::Invalid>(command);
    if (!is_admitted() && name != "password" && name != "quit" && !is_invalid) {
      throw troupe::Refused("give the password first: /password PASSWORD");
    }
    co_await std::visit([this](auto& which) { return run(std::move(which)); }, command);
  } catch (const troupe::Refused& refusal) {
    wire_->send(Failure{refusal.what(), name});
  }
}

}  // namespace chat
