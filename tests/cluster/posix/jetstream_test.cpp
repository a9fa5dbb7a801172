#include <random>

#include "cluster_aids.hpp"

namespace {
namespace jetstream_test {

using namespace cluster_aids;
using Leases = ClusterTest;
using Streams = ClusterTest;
using Log = cluster::Stream<Note>;

std::vector<int> numbers_in(const Log::Entries& entries) {
  std::vector<int> numbers;
  numbers.reserve(entries.size());
  for (const auto& entry : entries) numbers.push_back(entry.message.n);
  return numbers;
}

Task<std::vector<int>> take(cluster::Follower<Note>& follower, std::size_t count) {
  std::vector<int> numbers;
  while (numbers.size() < count) {
    const auto entries = co_await troupe::timeout_after(patience, follower.next());
    for (const int n : numbers_in(entries)) numbers.push_back(n);
  }
  co_return numbers;
}

Task<cluster::Lease> claim_when_free(Node node, std::string name) {
  for (const auto deadline = troupe::now() + patience;; co_await troupe::sleep(10ms)) {
    try {
      co_return co_await cluster::claim(node, name);
    } catch (const troupe::Error&) {
      if (troupe::now() > deadline) throw;
    }
  }
}

TEST_F(Leases, OfManyClaimsAtOnceExactlyOneSucceeds) {
  run([&]() -> Task<> {
    const std::array nodes{co_await connect(), co_await connect()};
    EXPECT_EQ(co_await cluster::holder_of(nodes[0], "a.*"), std::nullopt);
    std::vector<cluster::Lease> won;
    std::string winner;
    const auto contend = [&](Node node) -> Task<> {
      try {
        cluster::Lease lease = co_await cluster::claim(node, "a.*");
        won.push_back(std::move(lease));
        winner = node.id();
      } catch (const cluster::NameTaken&) {
        // All but one end here.
      }
    };
    std::vector<Task<>> claims;
    for (std::size_t index = 0; index < 10; ++index) claims.push_back(contend(nodes[index % 2]));
    co_await troupe::when_all(std::move(claims));
    EXPECT_EQ(won.size(), 1U);
    EXPECT_EQ(co_await cluster::holder_of(nodes[1], "a.*"), winner);
    EXPECT_THAT(co_await cluster::lease_holders(nodes[0]),
                testing::UnorderedElementsAre(nodes[0].id(), nodes[1].id()));
  });
}

TEST_F(Leases, ANameIsFreeOnceReleasedDroppedOrItsNodeHasEnded) {
  std::uint64_t token = 0;
  run([&]() -> Task<> {
    const Node one = co_await connect();
    const Node two = co_await connect();
    cluster::Lease lease = co_await cluster::claim(one, "name");
    token = lease.fencing_token();
    co_await lease.release();
    EXPECT_FALSE(lease.is_held());
    for (int round = 0; round < 20; ++round) {
      lease = {};
      lease = co_await cluster::claim(two, "name");
      EXPECT_LT(std::exchange(token, lease.fencing_token()), lease.fencing_token());
    }
    co_await Notes{one, "unique"}.expose_unique(troupe::spawn<Notebook>());
  });
  run([&]() -> Task<> {
    const Node node = co_await connect();
    const cluster::Lease lease = co_await claim_when_free(node, "unique");
    EXPECT_GT(lease.fencing_token(), token);
  });
}

TEST_F(Leases, AHolderThatCannotRenewStopsBeforeAnotherTakesOver) {
  options.lease_time = 1500ms;
  run([&]() -> Task<> {
    const Node holder = co_await connect();
    const Node rival = co_await connect();
    const auto notebook = troupe::spawn_on<Notebook>(1);
    co_await Notes{holder, "only"}.expose_unique(notebook);
    const cluster::Lease other = co_await cluster::claim(holder, "other");
    const troupe::Instant first_end = other.held_until();
    co_await until([&] { return other.held_until() > first_end; });
    EXPECT_THAT(co_await error_from<cluster::NameTaken>(cluster::claim(rival, "only")),
                HasSubstr(holder.id()));

    server.freeze();
    co_await notebook.stopped().within(patience);
    co_await other.lost();
    server.thaw();
    EXPECT_TRUE((co_await claim_when_free(rival, "only")).is_held());
    EXPECT_TRUE((co_await claim_when_free(holder, "other")).is_held());
    EXPECT_FALSE(other.is_held());
  });
}

TEST_F(Leases, AFrozenHolderIsReplacedAndAnswersNothingWhenItWakes) {
  options.lease_time = 1500ms;
  run([&]() -> Task<> {
    const Node node = co_await connect();
    co_await cluster::claim(node, "so that this node sets the lease time");
    aids::Program holder{{TROUPE_PROGRAMS "/remote_counter", server.url()}};
    co_await troupe::blocking(
        [](std::shared_ptr<aids::LineSource> output) { output->skip_to("total 1"); },
        std::shared_ptr<aids::LineSource>{&holder.output, [](auto*) {}});
    holder.freeze();
    auto waiting = Notes{node, "counter"}.ask(Note{}, 300ms);
    const cluster::Lease lease = co_await claim_when_free(node, "counter");
    holder.thaw();
    EXPECT_THAT(co_await error_from<troupe::Timeout>(std::move(waiting)), HasSubstr("timed out"));
    holder.output.skip_to("could not be renewed, so its actor is killed");
  });
}

TEST_F(Leases, ALeaseOutlivesAShortRestartOfTheServer) {
  options.lease_time = 20s;
  run([&]() -> Task<> {
    const Node node = co_await connect();
    const cluster::Lease lease = co_await cluster::claim(node, "name");
    server.kill();
    server.start();
    EXPECT_THAT(co_await error_from<cluster::NameTaken>(cluster::claim(co_await connect(), "name")),
                HasSubstr("holds"));
    EXPECT_TRUE(lease.is_held());
  });
}

TEST(JetStream, AServerWithoutItIsNamedAsTheCause) {
  const aids::NatsServer server{{}};
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const Node node = co_await Node::connect({.url = server.url(), .server_timeout = 500ms});
    EXPECT_THAT(co_await error_from<cluster::Unavailable>(cluster::claim(node, "name")),
                HasSubstr("nats-server -js"));
  });
}

TEST_F(Streams, ReadsAgreeWithAModelWhereverAKeysEntriesLie) {
  run([&]() -> Task<> {
    const Log stream = co_await Log::open(co_await connect(), "log");
    std::map<std::string, Log::Entries> model{{"none", {}}};
    std::mt19937 random{3};
    for (int n = 0; n < 1500; n += 50) {
      std::vector<Task<>> appends;
      const auto append = [&](std::string key, int number) -> Task<> {
        const std::uint64_t sequence = co_await stream.append(key, Note{number});
        model[key].push_back({sequence, Note{number}});
      };
      for (int each = n; each < n + 50; ++each) {
        const bool is_burst = (n >= 100 && n < 700) || each == 1490;
        appends.push_back(append(is_burst ? "a.*" : random() % 40 == 0 ? "a.b" : ">", each));
      }
      co_await troupe::when_all(std::move(appends));
    }
    for (const auto& [key, entries] : model) {
      const std::vector<int> all = numbers_in(entries);
      EXPECT_EQ(co_await stream.last_sequence(key), all.empty() ? 0 : entries.back().sequence);
      for (const std::ptrdiff_t count : {0, 1, 20, 300, 1000}) {
        const std::vector<int> tail{all.end() - std::min(count, std::ssize(all)), all.end()};
        EXPECT_EQ(numbers_in(co_await stream.latest(key, count)), tail) << key << count;
      }
      if (all.empty()) continue;
      EXPECT_THAT(numbers_in(co_await stream.read(key, entries[2].sequence, 2)),
                  ElementsAre(all[3], all[4]));
      for (int round = 0; round < 8; ++round) {
        const auto before = static_cast<std::ptrdiff_t>(1 + random() % (all.size() - 1));
        const auto after = static_cast<std::ptrdiff_t>(random() % before);
        const auto count = static_cast<std::ptrdiff_t>(1 + random() % 30);
        const cluster::Between range{entries[after].sequence, entries[before].sequence};
        const std::vector<int> part{all.begin() + std::max(after + 1, before - count),
                                    all.begin() + before};
        EXPECT_EQ(numbers_in(co_await stream.latest(key, count, range)), part) << key << round;
      }
      EXPECT_THAT(numbers_in(co_await stream.read(key, UINT64_MAX, 2)), ElementsAre());
    }
  });
}

TEST_F(Streams, AFollowerMissesAndRepeatsNothingThroughRestartsOfTheServer) {
  run([&]() -> Task<> {
    const Log writer = co_await Log::open(co_await connect(), "log");
    const Log reader = co_await Log::open(co_await connect(), "log");
    auto follower = reader.follow("key", 0);
    const auto restart = [&]() -> Task<> {
      server.kill();
      server.start();
      co_return;
    };
    const auto write = [&]() -> Task<> {
      for (int n = 0; n < 300; ++n) {
        // With a write on its way, so that it may or may not be stored.
        if (n % 100 == 50)
          troupe::start([&]() -> Task<> {
            co_await troupe::sleep(n * 1us);
            co_await restart();
          });
        co_await writer.append("key", Note{n});
      }
    };
    const auto [nothing, seen] = co_await troupe::when_all(write(), take(follower, 300));
    EXPECT_EQ(seen, numbers_below(300));
    EXPECT_EQ(numbers_in(co_await reader.read("key", 0, 1000)), numbers_below(300));
  });
}

TEST_F(Streams, LargeEntriesAndOnesOfAnotherTypeDoNotStopAFollower) {
  run([&]() -> Task<> {
    const Node node = co_await connect();
    const Log stream = co_await Log::open(node, "log");
    co_await (co_await cluster::Stream<Recall>::open(node, "log")).append("key", Recall{});
    for (int n = 0; n < 10; ++n)
      co_await stream.append("key", Note{n, std::string(1'000'000, 'x')});
    auto follower = stream.follow("key", 0);
    EXPECT_EQ(co_await take(follower, 10), numbers_below(10));
    EXPECT_EQ(node.counters().rejected, 1U);
  });
}

TEST_F(Streams, RetentionCanBeChangedAndDropsTheOldest) {
  run([&]() -> Task<> {
    const Node node = co_await connect();
    co_await Log::open(node, "log");
    const Log stream = co_await Log::open(node, "log", {.max_entries_per_key = 2});
    for (int n = 0; n < 5; ++n) co_await stream.append("key", Note{n});
    EXPECT_THAT(numbers_in(co_await stream.latest("key", 10)), ElementsAre(3, 4));
    EXPECT_THAT(co_await error_from<cluster::BadName>(Log::open(node, "a.b")), HasSubstr("a-z"));
  });
}

}  // namespace jetstream_test
}  // namespace
