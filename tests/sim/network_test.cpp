#include <set>

#include "net/stream_aids.hpp"
#include "troupe/observe.hpp"
#include "troupe/sim/gtest.hpp"

namespace {
namespace network_test {

using namespace std::chrono_literals;
using namespace troupe;
using testing::HasSubstr;

constexpr sim::Faults rough{.max_delay = 20ms,
                            .buffer_bytes = 3000,
                            .split = 0.7,
                            .short_write = 0.5,
                            .stall = 0.02,
                            .partition = 0.02};

// What comes back from a mirror, up to the end of input or an error.
Task<std::string> echo_of(net::Address address, std::string text) {
  std::string echo;
  try {
    net::Connection peer = co_await net::connect(address, {.timeout = 1h});
    peer.write(text);
    peer.shutdown_write();
    while (const auto bytes = co_await peer.receive()) echo += bytes->view();
  } catch (const std::system_error&) {
    echo += '!';
  }
  co_return echo;
}

TEST(SimulatedNetwork, EveryByteArrivesInOrderThroughFaultsThatLoseNone) {
  for (const char* address : {"127.0.0.1:0", "[::1]:80", "unix:/no/such/folder/socket"}) {
    sim::for_each_seed(15, {.faults = rough}, [address]() -> Task<> {
      const auto server = co_await net::serve<aids::Mirror>(address);
      const std::string text = aids::numbered_lines(200);
      const auto [one, two] =
          co_await when_all(echo_of(server.address(), text), echo_of(server.address(), text));
      EXPECT_EQ(one, text);
      EXPECT_EQ(two, text);
      EXPECT_EQ((co_await metrics()).total("troupe_received_bytes_total"), 4 * text.size());
    });
  }
}

TEST(SimulatedNetwork, AResetIsNeverMistakenForTheEnd) {
  sim::Faults faults = rough;
  faults.reset = 0.02;
  faults.refusal = 0.1;
  std::set<bool> outcomes;
  sim::for_each_seed(60, {.faults = faults}, [&]() -> Task<> {
    const auto server = co_await net::serve<aids::Mirror>("0.0.0.0:7");
    const std::string text = aids::numbered_lines(100);
    std::string echo = co_await echo_of("10.1.2.3:7", text);
    outcomes.insert(echo == text);
    if (echo == text) co_return;
    EXPECT_TRUE(echo.ends_with('!'));
    echo.pop_back();
    EXPECT_TRUE(text.starts_with(echo));
  });
  EXPECT_EQ(outcomes.size(), 2);
}

// Says its piece and leaves, without reading.
struct Orator : Actor<Orator> {
  Orator(net::Connection peer, const std::string& text) {
    peer.write(text);
    stop();
  }
};

TEST(SimulatedNetwork, ClosingWithUnreadInputCutsNothingOff) {
  sim::for_each_seed(30, {.faults = rough}, []() -> Task<> {
    const std::string text = aids::numbered_lines(1 + random_source().below(100));
    const auto server = co_await net::serve<Orator>(aids::any_port, text);
    net::Connection peer = co_await net::connect(server.address(), {.timeout = 1h});
    const TaskHandle heckler = start([&]() -> Task<> {
      while (true) {
        peer.write("boo");
        co_await sleep(random_source().between(0ms, 200ms));
      }
    });
    co_await sleep(random_source().between(0s, 2s));
    EXPECT_EQ(co_await aids::receive_text(peer, text.size()), text);
    heckler.cancel();
  });
}

TEST(SimulatedNetwork, ReadsAreSplitAtEveryByte) {
  std::set<std::size_t> lengths;
  sim::for_each_seed(40, {.faults = {.split = 1}}, [&]() -> Task<> {
    aids::Ends ends = co_await aids::connected_ends();
    ends.client.write("four");
    lengths.insert((co_await ends.server.receive()).value_or(Bytes{}).size());
  });
  EXPECT_EQ(lengths, (std::set<std::size_t>{1, 2, 3, 4}));
}

TEST(SimulatedNetwork, APartitionHoldsBytesAndConnectionsUntilItHeals) {
  sim::for_each_seed(10, {}, []() -> Task<> {
    const auto server = co_await net::serve<aids::Mirror>("10.0.0.1:7");
    const auto other = co_await net::serve<aids::Mirror>("10.0.0.2:7");
    net::Connection peer = co_await net::connect(server.address());
    peer.write("held");
    sim::partition(server.address(), 30s);
    EXPECT_EQ(co_await echo_of(other.address(), "free"), "free");
    EXPECT_LT(now(), Instant{1s});
    EXPECT_THAT(co_await aids::error_from<Timeout>(net::connect(server.address())),
                HasSubstr("10.0.0.1:7"));
    EXPECT_EQ(co_await aids::receive_text(peer, 4), "held");
    EXPECT_GT(now(), Instant{30s});

    sim::reset_connections();
    EXPECT_THAT(co_await aids::error_from<std::system_error>(peer.receive()), HasSubstr("reset"));
  });
}

TEST(SimulatedNetwork, APeerThatDoesNotReadHoldsTheWriterBack) {
  const aids::CapturedLog log;
  simulate({.faults = {.buffer_bytes = 1000}}, []() -> Task<> {
    aids::Ends ends = co_await aids::connected_ends();
    ends.client.write(std::string(5000, 'x'));
    co_await sim::quiet();
    EXPECT_EQ(ends.client.unsent_bytes(), 4000);
    EXPECT_EQ((co_await aids::receive_text(ends.server, 5000)).size(), 5000);
  });
}

TEST(SimulatedNetwork, NamesAndAddressesBehaveAsRealOnesDo) {
  simulate({.hosts = {{"DB.example", {"10.0.0.9", "10.0.0.1"}}}}, []() -> Task<> {
    const auto server = co_await net::serve<aids::Mirror>("10.0.0.1:7");
    EXPECT_EQ(co_await echo_of("db.example:7", "second address"), "second address");
    const auto error_of = [](auto task) {
      return aids::error_from<std::system_error>(std::move(task));
    };
    EXPECT_THAT(co_await error_of(net::connect("other.example:7")),
                HasSubstr("simulation's hosts"));
    EXPECT_THAT(co_await error_of(net::connect("localhost:7")), HasSubstr("refused"));
    EXPECT_THAT(co_await error_of(net::serve<aids::Mirror>("0.0.0.0:7")), HasSubstr("in use"));
    sim::set_faults({.lookup_failure = 1});
    EXPECT_THAT(co_await error_of(net::connect("db.example:7")), HasSubstr("cannot look up"));
  });
}

TEST(SimulatedNetwork, DatagramsAreLostRepeatedAndReorderedButNeverCut) {
  simulate({.faults = {.datagram_loss = 0.2, .datagram_duplication = 0.2}}, []() -> Task<> {
    net::UdpSocket receiver = co_await net::UdpSocket::open("0.0.0.0:53");
    net::UdpSocket sender = co_await net::UdpSocket::open("10.0.0.7:0");
    for (int number = 100; number < 200; ++number)
      sender.send("10.0.0.1:53", std::to_string(number));
    co_await sim::quiet();
    sim::set_faults({});
    sender.send("10.0.0.1:53", "");

    std::vector<std::string> texts;
    while (true) {
      const net::Datagram datagram = co_await receiver.receive();
      EXPECT_EQ(datagram.from, sender.address());
      if (datagram.text().empty()) break;
      texts.emplace_back(datagram.text());
    }
    const std::set<std::string> distinct{texts.begin(), texts.end()};
    EXPECT_THAT(distinct, testing::Each(testing::SizeIs(3)));
    EXPECT_THAT(distinct.size(), testing::AllOf(testing::Gt(60), testing::Lt(100)));
    EXPECT_GT(texts.size(), distinct.size());
    EXPECT_FALSE(std::is_sorted(texts.begin(), texts.end()));
  });
}

TEST(SimulatedNetwork, AConnectionMayOutliveItsSimulation) {
  const auto connect = [] { return aids::connected_ends(); };
  aids::Ends left_over = simulate(connect);
  simulate([&]() -> Task<> {
    aids::Ends ends = co_await connect();
    left_over = {};
    ends.client.write("unharmed");
    EXPECT_EQ(co_await aids::receive_text(ends.server, 8), "unharmed");
  });
}

}  // namespace network_test
}  // namespace
