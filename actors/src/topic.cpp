#include "troupe/actors/stage/topic.hpp"

#include <mutex>
#include <optional>

#include "company.hpp"
#include "roster.hpp"

namespace troupe::detail {

/// A list of rosters, one for each shard that has ever had a subscriber. It only grows, so
/// publishers walk it with no lock.
class TopicState {
 public:
  ~TopicState() {
    for (auto roster = newest_; roster; roster = roster->next) {
      post_call(port_id(roster->port), [roster] { roster->clear(); });
    }
  }

  [[nodiscard]] Roster* first() const { return first_.load(std::memory_order_acquire); }

  std::shared_ptr<Roster> roster_on(std::uint32_t port) {
    const std::lock_guard lock{mutex_};
    for (Roster* roster = first(); roster != nullptr; roster = roster->next.get()) {
      if (roster->port == port) return roster->shared_from_this();
    }
    newest_ = std::make_shared<Roster>(port, newest_);
    first_.store(newest_.get(), std::memory_order_release);
    return newest_;
  }

 private:
  std::atomic<Roster*> first_ = nullptr;
  std::mutex mutex_;
  std::shared_ptr<Roster> newest_;
};

namespace {

constexpr Activity subscribing{"a topic", "a subscriber's request"};
constexpr Activity publishing{"", "a publication"};

// Counts in its roster's size from the start, and no longer if it comes to nothing.
class Application {
 public:
  Application(std::shared_ptr<Roster> roster, Id subscriber, TopicReader reader)
      : roster_(std::move(roster)), subscriber_(subscriber), reader_(reader) {
    roster_->size.fetch_add(1, std::memory_order_relaxed);
    const Cell* cell = subscriber.port() == here->port ? find_actor(subscriber) : nullptr;
    if (cell != nullptr && cell == this_stage().running) life_ = cell->life;
  }
  Application(Application&&) noexcept = default;
  ~Application() {
    if (roster_) roster_->size.fetch_sub(1, std::memory_order_relaxed);
  }

  void operator()() {
    Cell* cell = find_actor(subscriber_);
    if (cell == nullptr || life_.value_or(cell->life) != cell->life) return;
    if (roster_->add(*cell, reader_)) roster_.reset();
  }

 private:
  std::shared_ptr<Roster> roster_;
  Id subscriber_;
  TopicReader reader_;
  std::optional<std::uint32_t> life_;  // of an actor that asks for itself, and may then restart
};

// The publication keeps the topic alive, and so the roster.
struct Hop {
  void operator()() const { roster->deliver(publication); }
  SharedPublication publication;
  Roster* roster;
};

void post_hop(SharedPublication publication, Roster& roster) {
  const Cell* publisher = roster.port == here->port ? this_stage().running : nullptr;
  if (publisher != nullptr && publisher->is_slowed && roster.may_have(publisher->id())) {
    this_company().overload.let_go_of_held(publisher->id());
  }
  post<Hop>(record_type<Hop, &run_call<Hop>, publishing, RecordKind::request>,
            alias_id(roster.port), std::move(publication), &roster);
}

// The change is gone by the time that its caller hears.
template <class Change>
Future<> change_roster(Id subscriber, Change change) {
  Promise<void> promise;
  Future<> future = promise.make_future(subscribing, forever);
  post_call(subscriber, [kept = std::move(change), done = std::move(promise)]() mutable {
    Change{std::move(kept)}();
    done.set_value({});
  });
  return future;
}

}  // namespace

std::shared_ptr<TopicState> make_topic() { return std::make_shared<TopicState>(); }

Future<> subscribe(TopicState& topic, Id subscriber, TopicReader reader) {
  shard_context("subscribe()");
  require_one_actor(subscriber, "subscribe()");
  return change_roster(subscriber,
                       Application{topic.roster_on(subscriber.port()), subscriber, reader});
}

Future<> unsubscribe(TopicState& topic, Id subscriber) {
  shard_context("unsubscribe()");
  require_one_actor(subscriber, "unsubscribe()");
  return change_roster(subscriber, [roster = topic.roster_on(subscriber.port()), subscriber] {
    roster->remove(subscriber);
  });
}

void publish(Publication& publication) {
  SharedPublication own{publication};
  // One behind, so that the last shard gets the publisher's own share.
  Roster* previous = nullptr;
  for (Roster* roster = publication.topic->first(); roster != nullptr;
       roster = roster->next.get()) {
    if (roster->size.load(std::memory_order_relaxed) == 0) continue;
    if (previous != nullptr) post_hop(own.share(), *previous);
    previous = roster;
  }
  if (previous != nullptr) post_hop(std::move(own), *previous);
}

std::size_t subscriber_count(const TopicState& topic) {
  std::size_t count = 0;
  for (const Roster* roster = topic.first(); roster != nullptr; roster = roster->next.get()) {
    count += roster->size.load(std::memory_order_relaxed);
  }
  return count;
}

}  // namespace troupe::detail
