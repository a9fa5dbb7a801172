#include <atomic>
#include <random>
#include <set>
#include <thread>

#include "runtime_aids.hpp"

namespace {
namespace many_actors {

using namespace std::chrono_literals;
using aids::error_from;
using aids::Journal;
using testing::ElementsAre;
using testing::HasSubstr;
using troupe::Keyed;
using troupe::Ref;
using troupe::Task;
using troupe::Topic;

struct News {
  int number;
  std::shared_ptr<int> token = nullptr;
};
struct Count {};
struct Where {};
struct Nap {};
// The handler waits until the flag is set.
struct Stall {
  std::shared_ptr<std::atomic<bool>> may_go = std::make_shared<std::atomic<bool>>();
  [[nodiscard]] Task<> wait() const {
    while (!*may_go) co_await troupe::sleep(100us);
  }
};

class Reader : public troupe::Actor<Reader> {
 public:
  void on(const News& news) {
    EXPECT_EQ(news.number, count_++);
    last_ = &news;
  }
  Task<> on(Nap) { co_await troupe::yield(); }
  Task<> on(Stall stall) { co_await stall.wait(); }
  int on(Count) const { return count_; }
  const void* on(Where) const { return last_; }

 private:
  int count_ = 0;
  const News* last_ = nullptr;
};

TEST(Topic, KeepsItsPlaceAmongSendsOnEveryShard) {
  troupe::run({.shards = 3}, []() -> Task<> {
    const Topic<News> topic;
    std::vector<Ref<Reader>> readers;
    for (unsigned i = 0; i < 6; ++i) {
      const auto reader = readers.emplace_back(troupe::spawn_on<Reader>(i % 3));
      static_cast<void>(i < 3 ? topic.subscribe(reader)
                              : topic.subscribe(troupe::Recipient<News>{reader}));
    }
    std::mt19937 random{5};
    for (int number = 0; number < 3000; ++number) {
      if (random() % 4 == 0) readers[random() % 6].send(Nap{});
      if (random() % 2 == 0) {
        topic.publish(News{number});
      } else {
        for (const Ref<Reader> reader : readers) reader.send(News{number});
      }
    }
    for (const Ref<Reader> reader : readers) EXPECT_EQ(co_await reader.ask(Count{}), 3000);
  });
}

TEST(Topic, SubscribersShareOnePayloadAndGetItOnce) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const Topic<News> topic;
    const auto near = troupe::spawn<Reader>();
    const auto far = troupe::spawn_on<Reader>(1);
    co_await troupe::when_all(topic.subscribe(near), topic.subscribe(far), topic.subscribe(far));
    EXPECT_EQ(topic.subscriber_count(), 2U);
    std::thread{[&] { topic.publish(News{0}); }}.join();
    while (co_await far.ask(Count{}) + co_await near.ask(Count{}) < 2) co_await troupe::yield();
    EXPECT_EQ(co_await near.ask(Where{}), co_await far.ask(Where{}));
  });
}

TEST(Topic, ASubscriptionEndsWithUnsubscribeOrWithItsActor) {
  const aids::CapturedLog log;
  troupe::run({.shards = 2}, []() -> Task<> {
    const Topic<News> topic;
    std::vector<Ref<Reader>> readers;
    while (readers.size() < 20) {
      co_await topic.subscribe(readers.emplace_back(troupe::spawn_on<Reader>(troupe::any_shard)));
    }
    topic.publish(News{0});
    for (unsigned i = 2; i < 20; ++i) readers[i].stop();
    co_await topic.unsubscribe(readers[0]);
    co_await readers[19].stopped();
    co_await topic.subscribe(readers[19]);
    EXPECT_EQ(topic.subscriber_count(), 1U);
    topic.publish(News{1});
    EXPECT_EQ(co_await readers[0].ask(Count{}), 1);
    EXPECT_EQ(co_await readers[1].ask(Count{}), 2);
  });
  EXPECT_THAT(log.lines(), ElementsAre());
}

TEST(Topic, APublicationOutlivesTheLastHandle) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const auto reader = troupe::spawn_on<Reader>(1);
    const auto token = std::make_shared<int>();
    {
      const Topic<News> topic;
      co_await topic.subscribe(reader);
      reader.send(Nap{});
      topic.publish(News{0, token});
    }
    EXPECT_EQ(co_await reader.ask(Count{}), 1);
    EXPECT_EQ(token.use_count(), 1);
  });
}

class Relay : public troupe::Actor<Relay> {
 public:
  explicit Relay(const Topic<News>& topic) : topic_(topic) {}
  void on(News news) { topic_.publish(std::move(news)); }

 private:
  Topic<News> topic_;
};

TEST(Topic, AStalledSubscriberHoldsNobodyBack) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const Topic<News> topic;
    const auto stalled = troupe::spawn<Reader>();
    const auto brisk = troupe::spawn_on<Reader>(1);
    co_await troupe::when_all(topic.subscribe(stalled), topic.subscribe(brisk));
    const Stall stall;
    stalled.send(stall);
    const auto relay = troupe::spawn<Relay>(topic);
    for (int number = 0; number < 5000; ++number) co_await relay.push(News{number});
    co_await relay.ask(News{5000});
    EXPECT_EQ(co_await brisk.ask(Count{}), 5001);
    *stall.may_go = true;
    EXPECT_EQ(co_await stalled.ask(Count{}), 5001);
  });
}

struct Say {
  std::string text;
};
struct Hold {};

class Room : public troupe::Actor<Room> {
 public:
  Room(std::string name, Journal journal) : name_(std::move(name)), journal_(std::move(journal)) {
    if (name_ == "cursed") throw std::runtime_error("this room is cursed");
    journal_.add("open " + name_);
  }
  Task<> on(Say say) {
    co_await troupe::yield();
    journal_.add(say.text);
    if (say.text == "stop") stop();
    if (say.text == "fail") throw std::runtime_error("told to fail");
  }
  void on(Hold) { is_held_ = true; }
  void on(News /*news*/) {}
  Task<> on(Stall stall) { co_await stall.wait(); }
  Task<> on(Keyed<Room, std::string> rooms) { co_await rooms[name_].ask(Where{}); }
  unsigned on(Where) const { return troupe::this_shard(); }
  [[nodiscard]] bool can_retire() const { return !is_held_; }

 private:
  std::string name_;
  Journal journal_;
  bool is_held_ = false;
};

using Rooms = Keyed<Room, std::string>;

TEST(Keyed, StartsOneActorForEachKeyAndSpreadsThem) {
  troupe::run({.shards = 3}, []() -> Task<> {
    const Journal journal;
    const Rooms rooms{journal};
    std::set<unsigned> shards;
    for (int i = 0; i < 200; ++i) {
      const auto room = rooms[std::to_string(i % 100)];
      EXPECT_EQ(co_await room.ask(Where{}), room.shard());
      shards.insert(room.shard());
    }
    EXPECT_EQ(shards.size(), 3U);
    EXPECT_EQ(rooms.size(), 100U);
    EXPECT_EQ(journal.entries().size(), 100U);
    for (int i = 1; i < 100; ++i) {
      const Ref<Room> room = co_await rooms[std::to_string(i)].resolve();
      rooms[std::to_string(i)].stop();
      co_await room.stopped();
    }
    rooms["never opened"].stop();
    co_await rooms["0"].ask(Where{});
    EXPECT_EQ(rooms.size(), 1U);
    EXPECT_EQ(journal.entries().size(), 100U);
  });
}

TEST(Keyed, MessagesThatRaceAStopOrAFailureGoInOrderToAFreshActor) {
  const aids::CapturedLog log;
  const Journal journal;
  troupe::run({.shards = 2}, [&]() -> Task<> {
    const auto room = Rooms{journal}["a"];
    for (const char* text : {"1", "stop", "2", "fail", "3"}) room.send(Say{text});
    room.stop();
    room.send(Say{"4"});
    co_return;
  });
  EXPECT_THAT(journal.entries(), ElementsAre("open a", "1", "stop", "open a", "2", "fail", "open a",
                                             "3", "open a", "4"));
}

TEST(Keyed, IsFreedWithItsLastHandleAndActorOnAnyThread) {
  const aids::CapturedLog log;
  struct Holder : troupe::Actor<Holder> {
    Holder(int /*key*/, const std::shared_ptr<int>& /*token*/) {}
    static void on(const Keyed<Holder, int>& /*holders*/) {}
  };
  using Holders = Keyed<Holder, int>;
  const auto token = std::make_shared<int>();
  {
    troupe::Runtime runtime{{.shards = 2}};
    const auto make = [&]() -> Task<Holders> { co_return Holders{token}; };
    {
      const Holders holders = runtime.block_on(make);
      for (int key = 0; key < 10; ++key) holders[key].send(holders);
      for (int key = 0; key < 10; ++key) holders[key].stop();
    }
    while (token.use_count() > 1) std::this_thread::yield();

    const Holders survivor = runtime.block_on(make);
    survivor[1].send(survivor);
    runtime.shutdown();
    survivor[1].send(survivor);
  }
  EXPECT_EQ(token.use_count(), 1);
}

TEST(Keyed, AsksFailWithTheReason) {
  const aids::CapturedLog log;
  troupe::run({.shards = 2}, []() -> Task<> {
    const Rooms rooms{{.max_keys = 2}, Journal{}};
    EXPECT_EQ(co_await error_from<std::runtime_error>(rooms["cursed"].ask(Where{})),
              "this room is cursed");
    while (rooms.size() != 0) co_await troupe::yield();
    co_await troupe::when_all(rooms["a"].ask(Where{}), rooms["b"].ask(Where{}));
    EXPECT_THAT(co_await error_from<troupe::LimitReached>(rooms["c"].ask(Where{})),
                HasSubstr("max_keys is 2"));
    EXPECT_THAT(co_await error_from<troupe::Misuse>(rooms["a"].ask(rooms)),
                HasSubstr("asked itself"));
  });
}

TEST(Keyed, RetiresOnlyIdleActorsThatAgree) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const Rooms rooms{{.retire_after = 20ms}, Journal{}};
    const Stall stall;
    rooms["held"].send(Hold{});
    rooms["busy"].send(stall);
    const troupe::Instant start = troupe::now();
    const Ref<Room> idle = co_await rooms["idle"].resolve();
    co_await idle.stopped();
    EXPECT_GE(troupe::now() - start, 20ms);
    co_await (co_await rooms["idle"].resolve()).stopped();
    while (rooms.size() > 2) co_await troupe::yield();
    EXPECT_EQ(rooms.size(), 2U);
    *stall.may_go = true;
    while (rooms.size() > 1) co_await troupe::sleep(1ms);
  });
}

TEST(Keyed, PushWaitsForAnOverloadedKeyOnly) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const Rooms rooms{Journal{}};
    const Stall stall;
    rooms["slow"].send(stall);
    for (int i = 0; i < 2000; ++i) rooms["slow"].send(News{i});
    for (int i = 0; i < 20; ++i) co_await rooms[std::to_string(i)].ask(Where{});
    EXPECT_THAT(co_await error_from<troupe::Timeout>(rooms["slow"].push(News{0}, 5ms)),
                HasSubstr("Room to catch up"));
    co_await rooms["other"].push(News{0});
    *stall.may_go = true;
    co_await rooms["slow"].push(News{0});
  });
}

}  // namespace many_actors
}  // namespace
