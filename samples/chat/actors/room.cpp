#include "actors/room.hpp"

#include <utility>

#include "actors/session.hpp"

namespace chat {

troupe::Task<Seat> Room::on(Enter enter) {
  if (!is_following_) {
    latest_ = co_await history_.ask(Follow{name_, self()}, patience);
    is_following_ = true;
  }
  co_await news_.subscribe(enter.member);
  members_.insert(enter.member.id());
  watch(enter.member);
  co_return Seat{self(), latest_};
}

void Room::on(CatchUp catch_up, troupe::Reply<> reply) {
  start(answer_when_heard(catch_up.sequence, std::move(reply)));
}

troupe::Task<> Room::answer_when_heard(Sequence sequence, troupe::Reply<> reply) {
  try {
    co_await troupe::timeout_after(patience,
                                   latest_changed_.until([&] { return latest_ >= sequence; }));
    reply.send();
  } catch (const troupe::Timeout&) {
    reply.fail(troupe::Refused("this server is behind the others"));
  }
}

void Room::on(Leave leave) {
  unwatch(leave.member);
  static_cast<void>(news_.unsubscribe(leave.member));
  members_.erase(leave.member.id());
  stop_if_deserted();
}

void Room::on(const troupe::Stopped& member) {
  members_.erase(member.who);
  stop_if_deserted();
}

void Room::on(Post post) {
  waiting_.push_back(std::move(post));
  if (senders_.empty()) append_waiting();
}

void Room::on(Stored stored) {
  latest_ = stored.messages.back().sequence;
  latest_changed_.notify();
  const Encoded event{Said{name_, std::move(stored.messages)}};
  news_.publish(News{.room = self(), .latest = latest_, .event = event});
}

void Room::on(const Appended& outcome) {
  for (const auto sender : senders_) sender.send(Posted{outcome.error});
  senders_.clear();
  if (!waiting_.empty()) append_waiting();
  stop_if_deserted();
}

void Room::on(const Presence& presence) {
  news_.publish(News{.room = self(), .not_for = presence.client, .event = Encoded{presence}});
  stop_if_deserted();
}

// The busier the room, the more each append carries, and so the fewer writes each member costs.
void Room::append_waiting() {
  constexpr std::size_t max_batch_bytes = std::size_t{256} * 1024;
  constexpr std::size_t bytes_besides_text = 100;
  Append append{name_};
  for (std::size_t bytes = 0; !waiting_.empty() && bytes < max_batch_bytes; waiting_.pop_front()) {
    Post& post = waiting_.front();
    bytes += post.draft.text.size() + bytes_besides_text;
    senders_.push_back(post.sender);
    append.drafts.push_back(std::move(post.draft));
  }
  history_.send(std::move(append));
}

void Room::stop_if_deserted() {
  if (!members_.empty() || !senders_.empty()) return;
  if (is_following_) history_.send(Unfollow{name_});
  stop();
}

}  // namespace chat
