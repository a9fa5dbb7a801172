#include "websocket_aids.hpp"

namespace {
namespace websocket {

using namespace std::string_literals;
using aids::next_text;
using aids::serve_parrots;
using aids::url_of;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using troupe::Task;
namespace net = troupe::net;

/// A short frame of a client's. `first` holds the final bit and the opcode.
std::string frame(int first, std::string_view payload) {
  const std::string mask = "\x37\xfa\x21\x3d";
  std::string bytes{static_cast<char>(first), static_cast<char>(0x80 | payload.size())};
  bytes += mask;
  for (std::size_t at = 0; at < payload.size(); ++at) {
    bytes += static_cast<char>(payload[at] ^ mask[at % 4]);
  }
  return bytes;
}

Task<std::string> converse(const net::Server& server, std::string sent) {
  net::Connection client = co_await net::connect(server.address());
  client.write(sent);
  client.shutdown_write();
  co_return co_await aids::receive_text(client);
}

TEST(WebSocket, CarriesTextAndBinaryOfEveryLengthEncoding) {
  troupe::run({.shards = 2}, []() -> Task<> {
    const auto server = co_await serve_parrots();
    auto client = co_await net::connect_websocket(" " + url_of(server, "WS") + "?a b#c\n");
    for (const std::size_t size : {0, 1, 125, 126, 65'535, 65'536, 1024 * 1024}) {
      const std::string text = aids::numbered_lines(size / 100 + 1).substr(0, size);
      client.send(text);
      client.send_binary(text);
      for (const bool is_binary : {false, true}) {
        const auto echo = (co_await client.receive()).value();
        EXPECT_TRUE(echo.text() == text) << size;
        EXPECT_EQ(echo.is_binary, is_binary);
      }
    }
    EXPECT_THROW(client.send("\xff"), std::invalid_argument);
    EXPECT_THROW(client.close(net::CloseCode::abnormal), std::invalid_argument);
    client.send(std::string(1024 * 1024 + 1, 'x'));
    EXPECT_THAT(co_await aids::error_from<std::system_error>(client.receive()),
                HasSubstr("limit of 1048576 bytes"));
    EXPECT_EQ(client.peer_close_code(), net::CloseCode::too_big);
  });
}

TEST(WebSocket, JoinsFragmentsAroundPingsAndSplitCharacters) {
  troupe::run({.shards = 1}, []() -> Task<> {
    const aids::Journal journal;
    const auto server = co_await serve_parrots(journal);
    const std::string answer = co_await converse(
        server, aids::handshake() + frame(0x01, "a\xe2\x82") + frame(0x89, "hi") + frame(0x00, "") +
                    frame(0x8a, "unasked") + frame(0x80, "\xac") +
                    frame(0x88,
                          "\x03\xe8"
                          "bye"s) +
                    frame(0x81, "after the close"));
    EXPECT_THAT(answer, HasSubstr("Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"));
    EXPECT_EQ(aids::after_head(answer),
              "\x8a\x02hi\x81\x04"
              "a\xe2\x82\xac\x88\x02\x03\xe8"s);
    EXPECT_THAT(journal.entries(), ElementsAre("0 bye"));
  });
}

TEST(WebSocket, ClosesWithTheCodeThatBadInputEarns) {
  const std::pair<std::string, int> faults[] = {
      {"\x81\x01x", 1002},
      {frame(0xc1, "extension"), 1002},
      {frame(0x83, ""), 1002},
      {frame(0x8b, ""), 1002},
      {frame(0x09, "split ping"), 1002},
      {"\x89\xfe", 1002},
      {frame(0x80, "continues nothing"), 1002},
      {frame(0x01, "a") + frame(0x81, "b"), 1002},
      {frame(0x88, "x"), 1002},
      {frame(0x88, "\x03\xed"), 1002},
      {frame(0x88, "\x13\x88"), 1002},
      {"\x82\xff\x80\0\0\0\0\0\0\0mask"s, 1002},
      {frame(0x88, "\x03\xe8\xff"), 1007},
      {frame(0x81, "\xc0\xaf"), 1007},
      {frame(0x81, "\xe2\x82"), 1007},
      {frame(0x01, "\xed\xa0"), 1007},
      {frame(0x01, "\xf4\x90"), 1007},
      {"\x82\xff\x7f\xff\xff\xff\xff\xff\xff\xffmask", 1009},
      {frame(0x02, std::string(60, 'x')) + frame(0x00, std::string(41, 'x')), 1009},
  };
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const aids::Journal journal;
    const auto server = co_await serve_parrots(journal, {.max_message_bytes = 100});
    for (const auto& [sent, code] : faults) {
      const std::string answer =
          aids::after_head(co_await converse(server, aids::handshake() + sent));
      const std::string reason = answer.substr(4);
      const std::string header{'\x88', static_cast<char>(2 + reason.size()), '\x03',
                               static_cast<char>(code)};
      EXPECT_EQ(answer.substr(0, 4), header) << testing::PrintToString(sent);
      EXPECT_EQ(journal.entries().back(), fmt::format("{} {}", code, reason));
    }
    co_await converse(server, aids::handshake() + "\x81");
    EXPECT_EQ(journal.entries().back(), "1006 the peer left without a close frame");
  });
}

TEST(WebSocket, EitherSideCanCloseAndNothingFollowsTheCloseFrame) {
  const aids::Journal journal;
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const auto server = co_await serve_parrots(journal);
    auto client = co_await net::connect_websocket(url_of(server));
    client.send("last words");
    std::string long_reason;
    for (int count = 0; count < 100; ++count) long_reason += "\xc3\xa9";
    client.close(net::CloseCode::policy_violation, long_reason);
    client.send("ignored");
    EXPECT_EQ(co_await next_text(client), "last words");
    EXPECT_EQ(co_await next_text(client), "<closed>");
    EXPECT_THAT(journal.entries(), ElementsAre("1008 " + long_reason.substr(0, 122)));

    client = co_await net::connect_websocket(url_of(server));
    client.send("close");
    EXPECT_EQ(co_await aids::error_from<std::system_error>(client.receive()), "as asked");
    EXPECT_EQ(client.peer_close_code(), net::CloseCode{4000});

    client = co_await net::connect_websocket(url_of(server));
    client.send("stop");
    EXPECT_EQ(co_await next_text(client), "stop");
    EXPECT_EQ(co_await next_text(client), "<closed>");
    EXPECT_EQ(client.peer_close_code(), net::CloseCode::normal);
  });
}

TEST(WebSocket, SaysInternalErrorWhenItsActorFails) {
  const aids::CapturedLog log;
  troupe::run({.shards = 1}, []() -> Task<> {
    const auto server = co_await serve_parrots();
    auto client = co_await net::connect_websocket(url_of(server));
    client.send("fail");
    EXPECT_THAT(co_await aids::error_from<std::system_error>(client.receive()), HasSubstr("1011"));
  });
}

TEST(WebSocket, SaysGoingAwayAtShutdown) {
  troupe::Runtime servers{{.shards = 1}};
  const auto server = servers.block_on([] { return serve_parrots(); });
  troupe::Runtime clients{{.shards = 1}};
  auto client = clients.block_on([&] { return net::connect_websocket(url_of(server)); });
  EXPECT_THROW(client.send("from the wrong thread"), troupe::Misuse);
  servers.shutdown();
  clients.block_on([&]() -> Task<> {
    EXPECT_EQ(co_await next_text(client), "<closed>");
    EXPECT_EQ(client.peer_close_code(), net::CloseCode::going_away);
  });
}

TEST(WebSocket, RefusesOtherSitesUnlessTheyAreListed) {
  const std::pair<const char*, int> origins[] = {
      {"http://chat.test:8080", 101},
      {"https://CHAT.test:8080", 101},
      {"https://friend.test", 101},
      {"http://friend.test", 403},
      {"http://chat.test", 403},
      {"http://chat.test:8080.evil.test", 403},
      {"https://friend.test.evil.test", 403},
      {"null", 403},
      {"", 403},
  };
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const net::WebSocketOptions options{.origins = {" HTTPS://Friend.test:443/"}};
    const auto server = co_await serve_parrots({}, options);
    for (const auto& [origin, status] : origins) {
      EXPECT_THAT(co_await converse(server, aids::handshake(fmt::format("Origin: {}\r\n", origin))),
                  StartsWith(fmt::format("HTTP/1.1 {}", status)))
          << origin;
    }
    EXPECT_THAT(co_await converse(server, "GET / HTTP/1.1\r\nHost: x\r\n\r\n"),
                AllOf(StartsWith("HTTP/1.1 426"), HasSubstr("Sec-WebSocket-Version: 13")));
    const auto strict = co_await serve_parrots();
    const net::WebSocketClientOptions foreign{.headers = {{"Origin", "https://friend.test"}}};
    EXPECT_THAT(co_await aids::error_from<std::system_error>(
                    net::connect_websocket(url_of(strict), foreign)),
                HasSubstr("403 Forbidden"));
  });
}

TEST(WebSocket, AgreesOnTheServersFavouriteSubprotocol) {
  troupe::run({.shards = 1}, []() -> Task<> {
    const net::WebSocketOptions options{.protocols = {"v3", "v2", "v1"}};
    const net::WebSocketClientOptions offer{.websocket = {.protocols = {"v1", "v2"}}};
    const auto server = co_await serve_parrots({}, options);
    EXPECT_EQ((co_await net::connect_websocket(url_of(server), offer)).protocol(), "v2");
    EXPECT_EQ((co_await net::connect_websocket(url_of(server))).protocol(), "");
  });
}

TEST(WebSocket, AClientSaysWhatIsWrongWithAUrlOrAnAnswer) {
  const std::pair<const char*, const char*> answers[] = {
      {"", "hung up"},
      {"SSH-2.0\r\n\r\n", "version"},
      {"HTTP/1.1 101 X\r\nUpgrade: h2c\r\nConnection: upgrade\r\n\r\n", "another protocol"},
      {"HTTP/1.1 101 X\r\nUpgrade: websocket\r\nConnection: upgrade\r\n\r\n", "Accept"},
  };
  troupe::run({.shards = 1}, [&]() -> Task<> {
    for (const auto& [answer, complaint] : answers) {
      net::Connection kept;
      const auto server =
          co_await net::listen({.address = aids::any_port}, [&, answer](net::Connection peer) {
            kept = std::move(peer);
            kept.write(answer);
            kept.shutdown_write();
          });
      EXPECT_THAT(
          co_await aids::error_from<std::system_error>(net::connect_websocket(url_of(server))),
          HasSubstr(complaint));
    }
    for (const char* url :
         {"http://127.0.0.1:1", "ws://", "ws://a@127.0.0.1:1", "ws://127.0.0.1:x"}) {
      EXPECT_NE(co_await aids::error_from<std::invalid_argument>(net::connect_websocket(url)),
                "no exception");
    }
  });
}

TEST(WebSocket, SharesABroadcastWithPlainConnectionsAndClients) {
  troupe::run({.shards = 1}, []() -> Task<> {
    net::WebSocket accepted;
    net::http::Routes routes;
    routes.get("/", [&accepted](const net::http::Request& request) {
      return net::accept_websocket(request,
                                   [&](net::WebSocket peer) { accepted = std::move(peer); });
    });
    const auto server = co_await net::http::serve(aids::any_port, routes);
    auto client = co_await net::connect_websocket(url_of(server));
    auto plain = co_await aids::connected_ends();
    const net::Broadcast group;
    const std::array places{group.join(accepted), group.join(client), group.join(plain.server)};

    group.publish("a");
    accepted.send("b");
    client.send("b");
    group.publish("\xff");
    group.publish_binary("");
    accepted.close();
    client.close();
    group.publish("c");
    for (net::WebSocket* end : {&client, &accepted}) {
      std::string heard;
      while (const auto message = co_await end->receive()) {
        heard += fmt::format("{}:{} ", message->is_binary ? "binary" : "text", message->text());
      }
      EXPECT_EQ(heard, "text:a text:b binary:\xff binary: ");
    }
    EXPECT_EQ(co_await aids::receive_text(plain.client, 3),
              "a\xff"
              "c"s);
    accepted = {};
  });
}

}  // namespace websocket
}  // namespace
