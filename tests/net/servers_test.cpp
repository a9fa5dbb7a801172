// Listening, connecting and reconnecting.

#include <future>
#include <set>

#include "connect_attempt.hpp"
#include "stream_aids.hpp"

namespace {
namespace servers_test {

using namespace std::chrono_literals;
using namespace aids;
using namespace troupe;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Greeter : public Actor<Greeter> {
 public:
  Greeter(net::Connection peer, const std::string& greeting) {
    peer.write(fmt::format("{} {}", greeting, this_shard()));
    stop();
  }
};

TEST(Servers, SpreadConnectionsOverAllShardsWithTheirArguments) {
  run({.shards = 3}, []() -> Task<> {
    auto server = co_await net::serve<Greeter>(any_port, "hello from");
    std::set<std::string> greetings;
    for (int count = 0; count < 3; ++count) {
      net::Connection client = co_await net::connect(server.address());
      greetings.insert(co_await receive_text(client));
    }
    EXPECT_THAT(greetings, ElementsAre("hello from 0", "hello from 1", "hello from 2"));
    EXPECT_EQ(net::shard_traffic().accepted, 3U);
    EXPECT_EQ(net::shard_traffic().connected, 3U);
  });
}

TEST(Servers, ListenOnEveryAddressOfAName) {
  run({.shards = 1}, []() -> Task<> {
    auto server = co_await net::serve<Mirror>("LocalHost:0");
    const net::Address name{"localhost", server.port()};
    std::vector<net::Address> addresses{name, net::Address{"127.0.0.1", server.port()}};
    if (server.address() != addresses.back()) addresses.push_back(server.address());
    for (const net::Address& address : addresses) {
      net::Connection client = co_await net::connect(address);
      client.write("ping");
      EXPECT_EQ(co_await receive_text(client, 4), "ping");
      EXPECT_THAT(co_await net::resolve(name), ::testing::Contains(client.remote_address()));
    }
  });
}

TEST(Servers, WorkOverIpv6) {
  const bool has_ipv6 = run({.shards = 1}, []() -> Task<bool> {
    net::Server server;
    try {
      server = co_await net::serve<Greeter>("[::1]:0", "hello from");
    } catch (const std::system_error&) {
      co_return false;
    }
    net::Connection client = co_await net::connect(fmt::format("[::1]:{}", server.port()));
    EXPECT_EQ(client.local_address().value().host(), "::1");
    EXPECT_EQ(co_await receive_text(client), "hello from 0");
    co_return true;
  });
  if (!has_ipv6) GTEST_SKIP() << "this machine has no IPv6 loopback address";
}

TEST(Servers, NameAPortInUseAndFreeItWhenDestroyed) {
  run({.shards = 1}, []() -> Task<> {
    auto server = co_await net::serve<Mirror>(any_port);
    const net::Address address = server.address();
    EXPECT_THAT(co_await error_from<std::system_error>(net::serve<Mirror>(address)),
                AllOf(HasSubstr("cannot listen on " + address.to_string()), HasSubstr("in use")));
    net::Connection client = co_await net::connect(address);
    client.write("a");
    EXPECT_EQ(co_await receive_text(client, 1), "a");

    server = {};
    server = co_await net::serve<Mirror>(address);
    client.write("b");
    EXPECT_EQ(co_await receive_text(client, 1), "b") << "its connections live on";
  });
}

TEST(Servers, TurnClientsAwayAtTheirCapAndSaySoOnce) {
  const CapturedLog log;
  run({.shards = 2}, []() -> Task<> {
    auto server = co_await net::serve<Mirror>(
        {.address = any_port, .max_connections = 1, .connection = {.idle_timeout = 5min}});
    net::Connection first = co_await net::connect(server.address());
    for (int count = 0; count < 3; ++count) {
      net::Connection refused = co_await net::connect(server.address());
      EXPECT_EQ(co_await receive_text(refused), "");
    }
    EXPECT_EQ(server.connections(), 1U);
    EXPECT_EQ(net::shard_traffic().refused, 3U);

    first = {};
    while (server.connections() != 0) co_await yield();
    net::Connection next = co_await net::connect(server.address());
    next.write("in");
    EXPECT_EQ(co_await receive_text(next, 2), "in");
  });
  EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("max_connections of 1")));
}

TEST(Connecting, TriesEachAddressAndNamesEveryFailure) {
  run({.shards = 1}, []() -> Task<> {
    // The port of one of our own clients is taken, and nobody listens on it.
    const Ends ends = co_await connected_ends();
    const net::Address deaf = ends.client.local_address().value();
    EXPECT_EQ(ends.server.remote_address(), deaf);
    EXPECT_THAT(co_await error_from<std::system_error>(net::connect(deaf)),
                AllOf(HasSubstr("cannot connect to " + deaf.to_string()), HasSubstr("refused")));

    auto server = co_await net::serve<Mirror>(any_port);
    const net::Address name{"name:1"};
    std::vector candidates{deaf, server.address()};
    EXPECT_TRUE(co_await detail::connect_to_first(name, candidates, now() + patience));
    candidates.pop_back();
    EXPECT_THAT(co_await error_from<std::system_error>(
                    detail::connect_to_first(name, candidates, now() + patience)),
                HasSubstr("name:1; " + deaf.to_string()));
  });
}

struct Mute final : net::Filter, net::FilterFactory {
  std::unique_ptr<Filter> make(const net::Address*) const override {
    return std::make_unique<Mute>();
  }
  void start(net::Wire&) override {}
  void on_input(std::string_view) override {}
  void on_input_ended() override {}
  void on_output(std::string_view) override {}
  void on_output_ended() override {}
};

TEST(Connecting, EndsAtItsDeadline) {
  run({.shards = 1}, []() -> Task<> {
    auto server = co_await net::serve<Mirror>(any_port);
    const net::ConnectOptions options{.timeout = 5ms,
                                      .connection = {.filter = std::make_shared<Mute>()}};
    EXPECT_NE(co_await error_from<Timeout>(net::connect(server.address(), options)),
              "no exception");
  });
}

TEST(Connecting, EndsAtItsDeadlineWhileLookupsAreStalledAndStillReachesAnAddress) {
  run({.shards = 1}, []() -> Task<> {
    auto server = co_await net::serve<Mirror>(any_port);
    std::promise<void> release;
    const std::shared_future<void> released = release.get_future();
    std::vector<Future<>> stalled(100);
    for (Future<>& lookup : stalled) {
      lookup = detail::blocking_in(
          detail::Allowance::lookup, [](const std::shared_future<void>& gate) { gate.wait(); },
          released);
    }
    const std::string name = fmt::format("localhost:{}", server.port());
    EXPECT_EQ(co_await error_from<Timeout>(net::connect(name, {.timeout = 5ms})),
              "timed out looking up 'localhost'");
    EXPECT_TRUE(co_await net::connect(server.address()));
    release.set_value();
    co_await when_all(stalled);
    EXPECT_TRUE(co_await net::connect(name));
  });
}

TEST(Reconnecting, BacksOffFromAServerThatHangsUp) {
  run({.shards = 1}, []() -> Task<> {
    auto server = co_await net::serve<Greeter>(any_port, "bye");
    net::Reconnector reconnector{server.address(), {.first_delay = 2ms, .max_delay = 1h}};
    const Instant start = now();
    for (int count = 0; count < 5; ++count) {
      net::Connection client = co_await reconnector.connect();
      EXPECT_EQ(co_await receive_text(client), "bye 0");
    }
    EXPECT_GE(now() - start, (2ms + 4ms + 8ms + 16ms) / 2);
  });
}

}  // namespace servers_test
}  // namespace
