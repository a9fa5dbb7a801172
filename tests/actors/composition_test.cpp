#include <unordered_set>

#include "runtime_aids.hpp"

namespace {
namespace composition {

using namespace std::chrono_literals;
using aids::error_from;
using aids::Journal;
using testing::ElementsAre;
using testing::HasSubstr;
using troupe::Recipient;
using troupe::Ref;
using troupe::Task;

struct Add {
  int n;
};
struct Get {};
struct Gift {
  std::unique_ptr<int> n;
};

class Counter : public troupe::Actor<Counter> {
 public:
  void on(Add add) { total_ += add.n; }
  void on(Gift gift, troupe::Reply<int> reply) { reply.send(total_ += *gift.n); }
  int on(Get) const { return total_; }

 private:
  int total_ = 0;
};

static_assert(std::is_convertible_v<Recipient<Add, int(Get)>, Recipient<Get>>);
static_assert(!std::is_convertible_v<Recipient<Add>, Recipient<Add, int(Get)>>);
static_assert(!std::is_convertible_v<Recipient<Get>, Recipient<int(Get)>>);
// An id, a share of the key if it stands for one, and a pointer for each message.
static_assert(std::is_nothrow_copy_constructible_v<Recipient<Add>> && sizeof(Recipient<Add>) == 32);

TEST(Recipient, SendsPushesAndAsksInOrder) {
  const aids::CapturedLog log;
  troupe::run({.shards = 2}, []() -> Task<> {
    const Ref<Counter> ref = troupe::spawn_on<Counter>(1);
    const Recipient<Add, int(Get), int(Gift)> wide = ref;
    const Recipient<int(Get), Add> narrow = wide;
    const Add two{2};
    wide.send(two);
    ref.send(Add{3});
    co_await narrow.push(Add{4});
    co_await narrow.ask(Add{5});
    EXPECT_EQ(co_await wide.ask(Gift{std::make_unique<int>(6)}), 20);
    EXPECT_EQ(co_await narrow.ask(Get{}), 20);
    EXPECT_THROW(static_cast<void>(Recipient<Get>{wide}.ask(Get{})), troupe::Misuse);
    narrow.stop();
    EXPECT_THAT(co_await error_from<troupe::ActorGone>(wide.ask(Get{})), HasSubstr("Counter"));
  });
}

TEST(Recipient, ComparesHashesAndPrintsAsItsActor) {
  troupe::run({.shards = 1}, []() -> Task<> {
    const Ref<Counter> ref = troupe::spawn<Counter>();
    const Recipient<Add> first = ref;
    const Recipient<Add> second = troupe::spawn<Counter>();
    EXPECT_TRUE(first == ref && first != second && ref.id() == first);
    EXPECT_EQ(first < second, first.id() < second.id());
    EXPECT_EQ((std::unordered_set<Recipient<Add>>{first, second, ref}.size()), 2U);
    EXPECT_EQ(fmt::format("{}", first), fmt::format("{}", ref.id()));
    co_return;
  });
}

TEST(Recipient, AnEmptyOneFailsAsks) {
  const aids::CapturedLog log;
  troupe::run({.shards = 1}, []() -> Task<> {
    const Recipient<int(Get)> nobody;
    EXPECT_FALSE(nobody);
    EXPECT_THAT(co_await error_from<troupe::ActorGone>(nobody.ask(Get{})), HasSubstr("Get"));
  });
  EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("dead letter")));
}

TEST(Names, FindAnActorFromAnyShardUntilItEnds) {
  struct Finder : troupe::Actor<Finder> {
    static Ref<Counter> on(std::string name) { return troupe::lookup<Counter>(name); }
  };
  troupe::run({.shards = 3}, []() -> Task<> {
    const auto first = troupe::spawn_on<Counter>(1);
    const auto second = troupe::spawn<Counter>();
    const auto finder = troupe::spawn_on<Finder>(2);
    troupe::register_name("hits", first);
    troupe::register_name("hits", first);
    EXPECT_EQ(co_await finder.ask(std::string{"hits"}), first);
    EXPECT_FALSE(troupe::lookup<Counter>("misses"));
    EXPECT_THROW(troupe::lookup<Finder>("hits"), troupe::Misuse);
    EXPECT_THROW(troupe::register_name("hits", second), troupe::NameTaken);
    EXPECT_THROW(troupe::register_name("none", Ref<Counter>{}), troupe::Misuse);

    troupe::register_name("moved", first);
    EXPECT_TRUE(troupe::unregister_name("moved"));
    EXPECT_FALSE(troupe::unregister_name("moved"));
    troupe::register_name("moved", second);
    first.stop();
    co_await first.stopped();
    EXPECT_FALSE(troupe::lookup<Counter>("hits"));
    EXPECT_EQ(troupe::lookup<Counter>("moved"), second);
  });
}

TEST(Workers, TakeMessagesInTurnByKeyOrAllAtOnce) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const auto workers = troupe::supervise_workers<Counter>(3);
    EXPECT_NE(workers[0].shard(), workers[1].shard());
    for (int n = 1; n <= 6; ++n) troupe::Workers<Counter>{workers}.next().send(Add{n});
    workers.send_to_all(Add{10});
    EXPECT_THAT(co_await workers.ask_all(Get{}), ElementsAre(15, 17, 19));

    EXPECT_EQ(workers.for_key("ada"), workers.for_key(std::string{"ada"}));
    std::unordered_set<Ref<Counter>> used;
    for (int key = 0; key < 90; key += 3) used.insert(workers.for_key(key));
    EXPECT_EQ(used.size(), 3U);
    EXPECT_THROW(troupe::supervise_workers<Counter>(0), troupe::Misuse);
  });
}

struct Unlock {};

// Opens for one number each time that it is unlocked.
class Turnstile : public troupe::Actor<Turnstile> {
 public:
  void on(Unlock) {
    is_open_ = true;
    unstash();
  }
  void on(Add add) {
    if (!std::exchange(is_open_, false)) return stash(add);
    passed_.push_back(add.n);
  }
  void on(Gift gift, troupe::Reply<int> reply) {
    if (!std::exchange(is_open_, false)) return stash(std::move(gift), std::move(reply));
    reply.send(passed_.emplace_back(*gift.n));
  }
  std::vector<int> on(Get) const { return passed_; }

 private:
  bool is_open_ = false;
  std::vector<int> passed_;
};

TEST(Stash, MessagesAndAsksComeBackInOrderAheadOfOthers) {
  const aids::CapturedLog log;
  troupe::run({.shards = 2}, []() -> Task<> {
    const auto turnstile = troupe::spawn_on<Turnstile>(1);
    turnstile.send(Add{1});
    auto second = turnstile.ask(Gift{std::make_unique<int>(2)});
    turnstile.send(Add{3});
    EXPECT_THAT(co_await turnstile.ask(Get{}), ElementsAre());
    turnstile.send(Unlock{});
    auto fourth = turnstile.ask(Gift{std::make_unique<int>(4)});
    turnstile.send(Unlock{});
    turnstile.send(Unlock{});
    EXPECT_THAT(co_await turnstile.ask(Get{}), ElementsAre(1, 2, 3));
    EXPECT_EQ(co_await second, 2);
    turnstile.stop();
    EXPECT_THAT(co_await error_from<troupe::ActorGone>(std::move(fourth)), HasSubstr("Gift"));
  });
}

TEST(Stash, CountsTowardsTheMailboxLimit) {
  const aids::CapturedLog log;
  troupe::run({.shards = 1, .mailbox_limit = 10}, []() -> Task<> {
    const auto turnstile = troupe::spawn<Turnstile>();
    for (int n = 0; n < 11; ++n) turnstile.send(Add{n});
    co_await turnstile.stopped();
  });
  EXPECT_THAT(log.lines(), testing::Contains(HasSubstr("more than 10 messages")));
}

Task<int> never(Journal journal, std::string name) {
  const aids::Farewell farewell{journal, name};
  co_await troupe::sleep(1h);
  co_return 0;
}

Task<int> fail_soon() {
  co_await troupe::yield();
  throw std::runtime_error("no luck");
}

TEST(WhenAll, GivesEachResultInItsPlace) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const Ref<Counter> counter = troupe::spawn_on<Counter>(1);
    auto early = counter.ask(Gift{std::make_unique<int>(7)});
    const auto [gift, nothing, text] = co_await troupe::when_all(
        early, troupe::sleep(1ms), []() -> Task<std::string> { co_return "at once"; }());
    EXPECT_EQ(gift, 7);
    EXPECT_EQ(text, "at once");
    co_await troupe::when_all(std::vector<troupe::Future<>>{});
  });
}

TEST(WhenAll, TakesAHundredThousandFutures) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const Ref<Counter> counter = troupe::spawn_on<Counter>(1);
    std::vector<troupe::Future<int>> futures;
    for (int i = 0; i < 100'000; ++i) {
      futures.push_back(counter.ask(Gift{std::make_unique<int>(1)}, aids::patience));
    }
    const std::vector<int> totals = co_await troupe::when_all(std::move(futures));
    int in_place = 0;
    for (const int total : totals) in_place += static_cast<int>(total == in_place + 1);
    EXPECT_EQ(in_place, 100'000);
  });
}

TEST(WhenAll, AnExceptionOrATimeoutCancelsTheRest) {
  troupe::run({.shards = 1}, []() -> Task<> {
    const Journal journal;
    EXPECT_EQ(co_await error_from<std::runtime_error>(
                  troupe::when_all(never(journal, "first"), fail_soon())),
              "no luck");
    EXPECT_THAT(co_await error_from<troupe::Timeout>(
                    troupe::timeout_after(1ms, troupe::when_all(never(journal, "second")))),
                HasSubstr("sleep"));
    EXPECT_THAT(journal.entries(), ElementsAre("first", "second"));
  });
}

TEST(WhenAny, CancelsTheLosersBeforeTheCallerGoesOn) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const Journal journal;
    const Ref<Counter> counter = troupe::spawn_on<Counter>(1);
    counter.send(Add{4});
    const auto first = co_await troupe::when_any(never(journal, "lost"), counter.ask(Get{}));
    EXPECT_EQ(std::get<1>(first), 4);
    EXPECT_THAT(journal.entries(), ElementsAre("lost"));

    std::vector naps{troupe::sleep(1h), troupe::sleep(1ms), troupe::sleep(1h)};
    EXPECT_EQ((co_await troupe::when_any(naps)).index, 1U);
    EXPECT_EQ(co_await error_from<std::runtime_error>(troupe::when_any(naps[0], fail_soon())),
              "no luck");
    naps.clear();
    EXPECT_THAT(co_await error_from<troupe::Misuse>(troupe::when_any(naps)), HasSubstr("empty"));
  });
}

// Notes any use on a shard.
class Ledger {
 public:
  Ledger(Journal journal, const std::string& name) : journal_(std::move(journal)) {
    if (name.empty()) throw std::runtime_error("a ledger needs a name");
    note("opened " + name);
  }
  ~Ledger() { note(fmt::format("closed after {}", count_)); }

  int append(int expected) {
    EXPECT_EQ(count_, expected);
    return ++count_;
  }

 private:
  void note(const std::string& what) const {
    EXPECT_THROW(troupe::this_shard(), troupe::Misuse);
    journal_.add(what);
  }

  Journal journal_;
  int count_ = 0;
};

TEST(BlockingObject, LivesOnThePoolAndRunsEveryCallInOrder) {
  const Journal journal;
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const troupe::Blocking<Ledger> ledger{journal, "cash"};
    EXPECT_EQ(co_await ledger.call(&Ledger::append, 0), 1);
    const auto misstep = [](Ledger&, std::string why) { throw std::runtime_error(why); };
    EXPECT_EQ(co_await error_from<std::runtime_error>(ledger.call(misstep, "smudged")), "smudged");
    for (int i = 1; i < 10'000; ++i) static_cast<void>(ledger.call(&Ledger::append, i));
  });
  EXPECT_THAT(journal.entries(), ElementsAre("opened cash", "closed after 10000"));
}

TEST(BlockingObject, AFailedConstructionFailsEachCall) {
  troupe::run({.shards = 1}, []() -> Task<> {
    const troupe::Blocking<Ledger> ledger{Journal{}, ""};
    EXPECT_EQ(co_await error_from<std::runtime_error>(ledger.ready()), "a ledger needs a name");
    EXPECT_EQ(co_await error_from<std::runtime_error>(ledger.call(&Ledger::append, 0)),
              "a ledger needs a name");
  });
}

class Clerk : public troupe::Actor<Clerk> {
 public:
  explicit Clerk(troupe::Blocking<Ledger> ledger) : ledger_(std::move(ledger)) {}
  Task<int> on(Add add) { co_return co_await ledger_.call(&Ledger::append, add.n); }

 private:
  troupe::Blocking<Ledger> ledger_;
};

TEST(BlockingObject, MovesToAnotherShardAndClosesAtShutdown) {
  const Journal journal;
  troupe::run({.shards = 2}, [&]() -> Task<> {
    const auto clerk = troupe::spawn_on<Clerk>(1, troupe::Blocking<Ledger>{journal, "stock"});
    clerk.send(Add{0});
    EXPECT_EQ(co_await clerk.ask(Add{1}), 2);
  });
  EXPECT_THAT(journal.entries(), ElementsAre("opened stock", "closed after 2"));
}

}  // namespace composition
}  // namespace
