#include <random>
#include <thread>

#include "stream/stream.hpp"
#include "stream_aids.hpp"

namespace {
namespace broadcast {

using aids::connected_ends;
using aids::receive_text;
using troupe::Task;
namespace net = troupe::net;

/// Joins, and then says so.
class Listener : public troupe::Actor<Listener> {
 public:
  Listener(net::Connection peer, const net::Broadcast& group)
      : peer_(std::move(peer)), membership_(group.join(peer_)) {
    peer_.write("+");
    peer_.read(self());
  }
  void on(const net::Data&) {}
  void on(const net::Closed&) { stop(); }

 private:
  net::Connection peer_;
  net::Membership membership_;
};

TEST(Broadcast, ReachesMembersOnAllShardsInOrderFromTheMomentTheyJoin) {
  troupe::run({.shards = 3}, []() -> Task<> {
    const net::Broadcast group;
    const auto server = co_await net::serve<Listener>(aids::any_port, group);
    std::vector<net::Connection> clients;
    std::vector<std::string> expected;
    for (int round = 0; round < 7; ++round) {
      clients.push_back(co_await net::connect(server.address()));
      EXPECT_EQ(co_await receive_text(clients.back(), 1), "+");
      expected.emplace_back();
      for (int line = 0; line < 50; ++line) {
        const std::string text = fmt::format("{}.{}\n", round, line);
        group.publish(text);
        for (std::string& wanted : expected) wanted += text;
      }
      for (std::size_t index = 0; index < clients.size(); ++index) {
        EXPECT_EQ(co_await receive_text(clients[index], expected[index].size()), expected[index]);
        expected[index].clear();
      }
    }
  });
}

TEST(Broadcast, KeepsItsPlaceAmongWritesJoinsAndLeavesInAnyMix) {
  troupe::run({.shards = 1}, []() -> Task<> {
    struct Member {
      aids::Ends ends;
      std::array<net::Membership, 2> places;
      std::string expected;
    };
    for (unsigned seed = 0; seed < 10; ++seed) {
      std::mt19937 random{seed};
      const std::array<net::Broadcast, 2> groups;
      std::array<Member, 3> members;
      for (Member& member : members) member.ends = co_await connected_ends();
      for (int step = 0; step < 300; ++step) {
        Member& member = members[random() % members.size()];
        const std::size_t group = random() % groups.size();
        const std::size_t padding = random() % 50 == 0 ? 70'000 : random() % 700;
        const std::string text = fmt::format("<{}{}>", step, std::string(padding, '.'));
        switch (random() % 8) {
          case 0:
            member.places[group] = groups[group].join(member.ends.server);
            break;
          case 1:
            member.places[group] = {};
            break;
          case 2:
            member.ends.server.write(text);
            member.expected += text;
            break;
          case 3:
            co_await troupe::sleep(std::chrono::microseconds{1});
            break;
          default:
            groups[group].publish(text);
            for (Member& each : members) each.expected += each.places[group] ? text : "";
        }
      }
      members[0].ends.server.shutdown_write();
      members[1].ends.server = {};
      members[2].places = {};
      members[2].ends.server = {};
      groups[0].publish("too late for all three");
      for (Member& member : members) {
        EXPECT_TRUE(co_await receive_text(member.ends.client) == member.expected)
            << "seed " << seed;
      }
    }
  });
}

TEST(Broadcast, LosesNothingWhileALargeGroupIsServedOverSeveralTurns) {
  troupe::run({.shards = 1}, []() -> Task<> {
    const net::Broadcast group;
    std::vector<aids::Ends> members(100);
    std::vector<net::Membership> places(members.size());
    std::vector<std::string> expected(members.size());
    for (aids::Ends& ends : members) ends = co_await connected_ends();
    std::mt19937 random{1};
    for (std::size_t step = 0; step < 400; ++step) {
      const std::size_t chosen = step < members.size() ? step : random() % members.size();
      places[chosen] = places[chosen] ? net::Membership{} : group.join(members[chosen].server);
      members[chosen].server.write("own");
      expected[chosen] += "own";
      const std::string text = step == 250 ? aids::numbered_lines(1310) : fmt::format("<{}>", step);
      group.publish(text);
      for (std::size_t at = 0; at < members.size(); ++at) expected[at] += places[at] ? text : "";
      if (random() % 3 == 0) co_await troupe::sleep(std::chrono::microseconds{1});
    }
    for (std::size_t at = 0; at < members.size(); ++at) {
      EXPECT_TRUE(co_await receive_text(members[at].client, expected[at].size()) == expected[at])
          << at;
    }
  });
}

TEST(Broadcast, ClosesAMemberThatNeverReadsAndTheOthersLoseNothing) {
  const aids::CapturedLog log;
  troupe::run({.shards = 1}, []() -> Task<> {
    const net::Broadcast group;
    auto slow = co_await connected_ends({.write_limit = 100'000});
    auto quick = co_await connected_ends({.write_limit = 100'000});
    const auto slow_place = group.join(slow.server);
    const auto quick_place = group.join(quick.server);
    const std::string text = aids::numbered_lines(500);
    for (int round = 0; round < 2000 && slow.server.is_writable(); ++round) {
      group.publish(text);
      EXPECT_TRUE(co_await receive_text(quick.client, text.size()) == text);
    }
    EXPECT_THAT(co_await aids::error_from<std::system_error>(slow.server.drained()),
                testing::HasSubstr(make_error_code(net::Error::write_limit).message()));
    group.publish("still here");
    EXPECT_EQ(co_await receive_text(quick.client, 10), "still here");
  });
}

TEST(Broadcast, CostsEachSocketOneSendForATurnOfPayloadsAndWrites) {
  troupe::run({.shards = 1}, []() -> Task<> {
    const net::Broadcast group;
    std::array members{co_await connected_ends(), co_await connected_ends(),
                       co_await connected_ends()};
    const auto sends = [](aids::Ends& ends) {
      return troupe::detail::stream_of(ends.server)->sends();
    };
    std::vector<net::Membership> places;
    for (aids::Ends& ends : members) {
      places.push_back(group.join(ends.server));
      EXPECT_EQ(sends(ends), 0U);
    }
    members[0].server.write("before");
    for (int count = 0; count < 100; ++count) {
      group.publish("payload");
      if (count == 50) members[1].server.write("between");
    }
    for (aids::Ends& ends : members) {
      co_await receive_text(ends.client, 700);
      co_await ends.server.drained();
      EXPECT_EQ(sends(ends), 1U);
    }
  });
}

TEST(Broadcast, CountsAsUnsentUntilItIsDrained) {
  troupe::run({.shards = 1}, []() -> Task<> {
    const net::Broadcast group;
    auto ends = co_await connected_ends();
    const auto place = group.join(ends.server);
    group.publish("12345");
    EXPECT_EQ(ends.server.unsent_bytes(), 5U);
    co_await ends.server.drained();
    EXPECT_EQ(net::shard_traffic().bytes_sent, 5U);
  });
}

TEST(Broadcast, TakesPublishersOnOtherThreadsAndOutlivesItsRuntime) {
  const net::Broadcast group;
  for (int life = 0; life < 2; ++life) {
    const net::Membership survivor = troupe::run({.shards = 1}, [&]() -> Task<net::Membership> {
      auto ends = co_await connected_ends();
      auto place = group.join(ends.server);
      std::thread{[&] { group.publish("from afar"); }}.join();
      EXPECT_EQ(co_await receive_text(ends.client, 9), "from afar");
      co_return place;
    });
    group.publish("to nobody");
  }
}

}  // namespace broadcast
}  // namespace
