#include "with_cluster/shared_archive.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "protocol/limits.hpp"
#include "with_cluster/shared_registry.hpp"

namespace chat {
namespace {

/// No room can have this name.
constexpr const char* trial_key = "private";

troupe::Refused unreadable_history(const troupe::Error& cause) {
  return troupe::Refused(fmt::format("the history cannot be read: {}", cause.what()));
}

}  // namespace

void SharedArchive::on(Follow follow, troupe::Reply<Sequence> reply) {
  on(Unfollow{follow.room});
  feeds_[follow.room] = {follow.follower, start(relay(follow.room, std::move(reply)))};
}

void SharedArchive::on(const Unfollow& unfollow) {
  if (const auto feed = feeds_.extract(unfollow.room)) feed.mapped().task.cancel();
}

troupe::Task<> SharedArchive::relay(std::string room, troupe::Reply<Sequence> reply) {
  Feed& feed = feeds_.at(room);
  try {
    feed.heard = co_await ledger_.last_sequence(room);
  } catch (const troupe::Error& error) {
    feeds_.erase(room);
    co_return reply.fail(unreadable_history(error));
  }
  reply.send(last_sequence_in(feed.heard));

  auto follower = ledger_.follow(room, feed.heard);
  while (true) {
    Ledger::Entries entries = co_await follower.next();
    feed.heard = entries.back().sequence;
    Stored stored{messages_in(std::move(entries))};
    if (!stored.messages.empty()) feed.room.send(std::move(stored));
    confirm_if_heard(feed);
  }
}

troupe::Task<> SharedArchive::store(Append append) {
  const auto time = std::chrono::floor<Time::duration>(std::chrono::system_clock::now());
  const auto room = feeds_.at(append.room).room;
  Batch batch;
  Vouch vouch;
  for (auto& [nick, text] : append.drafts) {
    vouch.nicks.push_back(nick);
    batch.lines.push_back({time, std::move(nick), std::move(text)});
  }
  try {
    co_await registry_.ask(std::move(vouch), patience);
    const std::uint64_t entry = co_await ledger_.append(append.room, batch);
    writes_.note({});
    const auto feed = feeds_.find(append.room);
    if (feed == feeds_.end() || feed->second.room != room) co_return;
    feed->second.awaited = entry;
    confirm_if_heard(feed->second);
  } catch (const troupe::cluster::Unavailable& error) {
    writes_.note(error.what());
    room.send(
        Appended{fmt::format("{} (if it was stored after all, it will appear)", error.what())});
  } catch (const troupe::Error& error) {
    room.send(Appended{error.what()});
  }
}

// A trial stays in the stream for good, so there is one only while appends are failing.
void SharedArchive::on(CheckStorage, troupe::Reply<std::string> reply) {
  if (writes_.error().empty() || troupe::now() < next_trial_) return reply.send(writes_.error());
  next_trial_ = troupe::Instant::max();
  start(try_writing(std::move(reply)));
}

troupe::Task<> SharedArchive::try_writing(troupe::Reply<std::string> reply) {
  Batch filler;
  filler.lines.emplace_back().text.assign(max_line_bytes, ' ');
  try {
    co_await ledger_.append(trial_key, filler);
    writes_.note({});
  } catch (const troupe::Error& error) {
    writes_.note(error.what());
  }
  next_trial_ = troupe::now() + trial_write_interval;
  reply.send(writes_.error());
}

void SharedArchive::confirm_if_heard(Feed& feed) {
  if (!feed.awaited || *feed.awaited > feed.heard) return;
  feed.awaited.reset();
  feed.room.send(Appended{});
}

troupe::Task<> SharedArchive::look_up(Read read, troupe::Reply<Page> reply) const {
  try {
    reply.send(co_await page_for(std::move(read)));
  } catch (const troupe::Error& error) {
    reply.fail(unreadable_history(error));
  }
}

// An entry may hold one message or thousands, so this goes back in steps that start small.
troupe::Task<Page> SharedArchive::page_for(Read read) const {
  constexpr std::size_t largest_step = 256;
  troupe::cluster::Between range{.after = static_cast<std::uint64_t>(read.after / max_batch_lines),
                                 .before = entry_reaching(read.before - 1) + 1};
  std::vector<Message> found;
  for (std::size_t step = 64; found.size() <= read.count; step = std::min(4 * step, largest_step)) {
    const std::size_t wanted = std::min(step, read.count + 1 - found.size());
    Ledger::Entries entries = co_await ledger_.latest(read.room, wanted, range);
    const bool is_all = entries.size() < wanted;
    if (!is_all) range.before = entries.front().sequence;
    std::vector<Message> older = messages_in(std::move(entries));
    std::erase_if(older, [&](const Message& message) {
      return message.sequence <= read.after || message.sequence >= read.before;
    });
    std::ranges::move(found, std::back_inserter(older));
    found = std::move(older);
    if (is_all) break;
  }
  const bool has_more = found.size() > read.count;
  if (has_more) found.erase(found.begin(), found.end() - static_cast<std::ptrdiff_t>(read.count));
  co_return Page{std::move(found), has_more};
}

}  // namespace chat
