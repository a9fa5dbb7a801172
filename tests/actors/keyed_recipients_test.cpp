#include <set>
#include <unordered_set>

#include "runtime_aids.hpp"

namespace {
namespace keyed_recipients {

using namespace std::chrono_literals;
using namespace troupe;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// All of these have one hash.
struct Clashing {
  int number;
  bool operator==(const Clashing&) const = default;
};

}  // namespace keyed_recipients
}  // namespace

template <>
struct std::hash<keyed_recipients::Clashing> {
  std::size_t operator()(const keyed_recipients::Clashing&) const { return 1; }
};

namespace {
namespace keyed_recipients {

struct Add {};
struct Total {};

struct Tally : Actor<Tally> {
  explicit Tally(Clashing key) : total(key.number) {}
  void on(Add) { ++total; }
  int on(Total) const { return total; }
  void on(Recipient<Add> other) {
    EXPECT_THAT([&] { watch(other); }, ThrowsMessage<Misuse>(HasSubstr("resolve()")));
  }
  void on(const Stopped&) {}
  int total;
};

using Tallies = Keyed<Tally, Clashing>;

TEST(RecipientsOfKeys, ReachWhicheverActorHasTheKey) {
  run({.shards = 2}, []() -> Task<> {
    const Recipient<Add, int(Total)> tally = Tallies{}[{10}];
    const Recipient<Add> narrower = tally;
    narrower.send(Add{});
    co_await tally.push(Add{});
    EXPECT_EQ(co_await tally.ask(Total{}), 12);
    tally.stop();
    narrower.send(Add{});
    EXPECT_EQ(co_await tally.ask(Total{}), 11);
  });
}

TEST(RecipientsOfKeys, AreEqualIfTheirKeyedAndTheirKeyAre) {
  run({.shards = 2}, []() -> Task<> {
    const Tallies tallies;
    const std::vector<Recipient<Add>> all{tallies[{1}], tallies[{1}], tallies[{2}], Tallies{}[{1}]};
    EXPECT_EQ(all[0], all[1]);
    EXPECT_NE(all[0], all[2]);
    EXPECT_NE(all[0], all[3]);
    EXPECT_EQ(std::set(all.begin(), all.end()).size(), 3);
    EXPECT_EQ(std::unordered_set(all.begin(), all.end()).size(), 3);
    co_return;
  });
}

TEST(RecipientsOfKeys, RefuseWhatNeedsOneActor) {
  run({.shards = 1}, []() -> Task<> {
    const Tallies tallies;
    const Recipient<Add> key = tallies[{1}];
    EXPECT_THROW(key.kill(), Misuse);
    EXPECT_THROW(static_cast<void>(key.started()), Misuse);
    EXPECT_THROW(static_cast<void>(key.stopped()), Misuse);
    EXPECT_THROW(static_cast<void>(Topic<Add>{}.subscribe(key)), Misuse);
    co_await tallies[{2}].ask(key);
  });
}

}  // namespace keyed_recipients
}  // namespace
