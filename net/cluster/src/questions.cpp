#include "questions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "desk.hpp"
#include "subjects.hpp"

namespace troupe::cluster::detail {
namespace {

constexpr core::Activity requesting{"", "a reply from NATS"};
constexpr unsigned prefix_tokens = 3;

Outbox::Purpose purpose_of(Route::Kind kind) {
  if (kind == Route::Kind::actor) return Outbox::Purpose::actor;
  return kind == Route::Kind::group ? Outbox::Purpose::group : Outbox::Purpose::topic;
}

std::exception_ptr error_of(std::string_view outcome, const std::string& text) {
  if (outcome == "refused") return std::make_exception_ptr(Refused(text));
  if (outcome == "gone") return std::make_exception_ptr(ActorGone(text));
  return std::make_exception_ptr(RemoteError(text));
}

}  // namespace

Questions::Questions(Desk& desk, const std::string& prefix) : Inlet(desk, prefix + ".*.*") {}

void Questions::send(const Route& route, std::string_view type, wire::Body body,
                     std::unique_ptr<Question> question) {
  const auto number = desk()->outbox.add_frame(
      {purpose_of(route.kind()), route.subject(), type, body, question != nullptr});
  if (!question) return;
  if (number) {
    forget_abandoned();
    asks_.emplace(*number, std::move(question));
  } else {
    question->fail(std::make_exception_ptr(Unavailable(
        fmt::format("{} was not sent to '{}': the send buffer is full", type, route.name()))));
  }
}

Future<std::string> Questions::request(Packet packet, Duration limit, Urgency urgency) {
  forget_abandoned();
  packet.expires = saturating_add(now(), limit);
  Request& request = requests_[desk()->outbox.add_request(std::move(packet))];
  request.urgency = urgency;
  return request.promise.make_future(requesting, limit);
}

bool Questions::is_awaited() const {
  const auto has_waiter = [](const core::FutureState& state) { return state.waiter != nullptr; };
  return std::ranges::any_of(asks_, [&](auto& ask) { return has_waiter(ask.second->future()); }) ||
         std::ranges::any_of(requests_, [&](auto& entry) {
           const Request& request = entry.second;
           return request.urgency == Urgency::foreground && has_waiter(*request.promise.state());
         });
}

void Questions::on_message(Incoming message) {
  const std::uint64_t first = number_at(message.subject(), prefix_tokens);
  const std::uint64_t count = number_at(message.subject(), prefix_tokens + 1);
  if (message.status() == "503") {
    on_nobody_there(first, count);
  } else if (count == 0) {
    const auto request = requests_.extract(first);
    if (request) request.mapped().promise.set_value(std::string{message.payload()});
  } else {
    try {
      for (std::string_view rest = message.payload(); !rest.empty();) {
        on_reply(desk()->parser.take(rest));
      }
    } catch (const Unreadable& error) {
      desk()->node.tally->rejected.add(1, fmt::format("a reply: {}", error.what()));
    }
  }
}

void Questions::on_disconnected() {
  for (auto& [number, request] : std::exchange(requests_, {})) {
    request.promise.set_error(std::make_exception_ptr(Timeout("the connection to NATS broke")));
  }
}

void Questions::on_nobody_there(std::uint64_t first, std::uint64_t count) {
  if (const auto request = requests_.extract(first)) {
    request.mapped().promise.set_error(std::make_exception_ptr(NobodyThere("nobody answers")));
  }
  std::uint64_t unasked = 0;
  for (std::uint64_t index = 0; index < std::min(count, numbers_per_packet); ++index) {
    if (const auto ask = asks_.extract(first + index)) {
      ask.mapped()->fail(std::make_exception_ptr(
          NobodyThere(fmt::format("nobody is there under that name to answer {}",
                                  ask.mapped()->future().activity->message))));
    } else {
      ++unasked;
    }
  }
  desk()->node.tally->undeliverable.add(unasked, "nobody has the name that it was sent to");
}

void Questions::on_reply(const wire::Frame& frame) {
  Tally& tally = *desk()->node.tally;
  if (frame.id == 0) {
    tally.undeliverable.add(1, frame.body->as_text().substr(0, 256));
    return;
  }
  const auto ask = asks_.extract(frame.id);
  if (!ask) return;
  try {
    if (frame.tag == "ok") {
      ask.mapped()->answer(*frame.body);
    } else {
      ask.mapped()->fail(error_of(frame.tag, std::string{frame.body->as_text()}));
    }
  } catch (const Unreadable& error) {
    const std::string why = fmt::format("cannot read the answer to {}: {}",
                                        ask.mapped()->future().activity->message, error.what());
    tally.rejected.add(1, why);
    ask.mapped()->fail(std::make_exception_ptr(RemoteError(why)));
  }
}

// An ask that has timed out leaves its entry behind. Sweeping when the tables have doubled keeps
// them in proportion to what is still awaited.
void Questions::forget_abandoned() {
  if (asks_.size() + requests_.size() < next_sweep_) return;
  std::erase_if(asks_, [](auto& ask) { return ask.second->future().is_abandoned(); });
  std::erase_if(requests_,
                [](auto& entry) { return entry.second.promise.state()->is_abandoned(); });
  next_sweep_ = 2 * (asks_.size() + requests_.size()) + 1024;
}

}  // namespace troupe::cluster::detail
