// What depends on time, and what must survive a bad network, in virtual time.

#include "net/with_openssl/certificates.hpp"
#include "net/with_websocket/websocket_aids.hpp"
#include "troupe/sim/gtest.hpp"

namespace {
namespace web {

using namespace std::chrono_literals;
using aids::next_text;
using aids::url_of;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using troupe::Task;
namespace net = troupe::net;
namespace http = net::http;

auto seconds_since(troupe::Instant start) { return (troupe::now() - start) / 1s; }

TEST(SimulatedHttp, GivesEachPartOfARequestItsDeadlineHoweverItTrickles) {
  struct Stall {
    std::string start;
    std::string drip;
    std::string answer;
    int seconds;
  };
  const std::string host = " / HTTP/1.1\r\nHost: x\r\n";
  const Stall stalls[] = {
      {"", "", "", 75},
      {"", "\r\n", "", 75},
      {"GET" + host + "X: ", "x", "the request's headers\n", 10},
      {"PUT" + host + "Content-Length: 999\r\n\r\n", "x", "the request's body\n", 60},
      {"GET" + host + "Connection: close\r\n\r\n", "", "the handler took too long\n", 30},
      {"PUT" + host + "\r\n", "", "this method\n", 75},
  };
  const aids::CapturedLog log;
  troupe::simulate({}, [&]() -> Task<> {
    http::Routes routes;
    routes.get("/", [](http::Request) -> Task<http::Response> {
      co_await troupe::sleep(1h);
      co_return http::Response{};
    });
    const auto server = co_await http::serve(aids::any_port, routes);
    for (const Stall& stall : stalls) {
      const auto start = troupe::now();
      net::Connection client = co_await net::connect(server.address());
      const auto trickle = [&]() -> Task<> {
        for (client.write(stall.start);; client.write(stall.drip)) co_await troupe::sleep(700ms);
      };
      const auto listen = [&]() -> Task<std::string> {
        std::string heard;
        while (const auto bytes = co_await client.receive()) heard += bytes->view();
        co_return heard;
      };
      const std::string answer = std::get<1>(co_await troupe::when_any(trickle(), listen()));
      EXPECT_THAT(answer, EndsWith(stall.answer));
      EXPECT_EQ(seconds_since(start), stall.seconds) << stall.start;
      if (!answer.empty()) {
        EXPECT_THAT(answer, HasSubstr("Date: Thu, 01 Jan 1970 00:0"));
      }
    }
  });
}

TEST(SimulatedWebSocket, DropsAPeerThatAnswersNeitherPingNorClose) {
  troupe::simulate({}, []() -> Task<> {
    const aids::Journal journal;
    const auto server = co_await aids::serve_parrots(journal);
    auto deaf =
        co_await net::connect_websocket(url_of(server), {.websocket = {.ping_interval = 1h}});
    co_await troupe::sleep(59s);
    EXPECT_THAT(journal.entries(), ElementsAre());
    co_await troupe::sleep(2s);
    EXPECT_THAT(journal.entries(), ElementsAre("1006 the peer did not answer a ping"));

    deaf = co_await net::connect_websocket(url_of(server));
    deaf.send("close");
    co_await troupe::sleep(31s);
    EXPECT_EQ(journal.entries().back(), "1006 the peer did not answer the close frame");
  });
}

TEST(SimulatedWebSocket, KeepsAPeerThatIsQuietOrWhoseAnswersWaitUnread) {
  troupe::simulate({}, []() -> Task<> {
    const auto server = co_await aids::serve_parrots();
    const net::WebSocketClientOptions no_pings{.websocket = {.ping_interval = troupe::forever}};
    auto client = co_await net::connect_websocket(url_of(server), no_pings);
    EXPECT_NE(
        co_await aids::error_from<troupe::Timeout>(troupe::timeout_after(2h, client.receive())),
        "no exception");
    client.send("doze");
    client.send("awake");
    EXPECT_EQ(co_await next_text(client), "doze");
    EXPECT_EQ(co_await next_text(client), "awake");
  });
}

TEST(SimulatedWebSocket, AClientNoticesAServerThatHasGoneSilent) {
  troupe::simulate({}, []() -> Task<> {
    const auto server = co_await aids::serve_parrots();
    auto client = co_await net::connect_websocket(url_of(server));
    const auto start = troupe::now();
    troupe::sim::partition(server.address(), 10min);
    EXPECT_THAT(co_await aids::error_from<std::system_error>(client.receive()), HasSubstr("ping"));
    EXPECT_EQ(seconds_since(start), 60);
  });
}

TEST(SimulatedWebSocket, LosesNothingOverTlsHoweverTheBytesAreCut) {
  const aids::Certificates certificates;
  const std::string identity = certificates.make("server");
  troupe::sim::for_each_seed(8, {.faults = {.split = 0.7, .short_write = 0.7}}, [&]() -> Task<> {
    const net::ConnectionOptions accepted{.filter = co_await aids::tls_server(identity)};
    const net::ConnectionOptions dialled{.filter = co_await aids::tls_trusting(identity)};
    const auto server = co_await aids::serve_parrots({}, {}, accepted);
    const net::WebSocketClientOptions options{.connect = {.connection = dialled}};
    auto client = co_await net::connect_websocket(url_of(server, "wss"), options);
    for (std::size_t lines = 0; lines < 400; lines += 57) client.send(aids::numbered_lines(lines));
    client.close();
    for (std::size_t lines = 0; lines < 400; lines += 57) {
      EXPECT_TRUE(co_await next_text(client) == aids::numbered_lines(lines));
    }
    EXPECT_EQ(co_await next_text(client), "<closed>");
  });
}

}  // namespace web
}  // namespace
