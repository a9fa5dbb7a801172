#include "stream_aids.hpp"

namespace {
namespace udp_test {

using namespace std::chrono_literals;
using namespace troupe;
using aids::any_port;
using net::Datagram;
using net::UdpSocket;
using ::testing::HasSubstr;

Task<Datagram> next_from(UdpSocket& socket) {
  co_return co_await timeout_after(aids::patience, socket.receive());
}

struct Count {};
struct Hold {
  Task<> until;
};

class Reflector : public Actor<Reflector> {
 public:
  explicit Reflector(UdpSocket socket) : socket_(std::move(socket)) { socket_.read(self()); }
  void on(const Datagram& datagram) {
    ++count_;
    if (datagram.text() == "close") {
      socket_ = {};
    } else {
      socket_.send(datagram.from, datagram.bytes());
    }
  }
  int on(Count) const { return count_; }
  Task<> on(Hold hold) { co_await hold.until; }

 private:
  UdpSocket socket_;
  int count_ = 0;
};

TEST(Udp, CarriesWholeDatagramsOfAnySizeToAnActorOnAnotherShardAndBack) {
  run({.shards = 2}, []() -> Task<> {
    auto server = co_await UdpSocket::open(any_port);
    const net::Address address = server.address();
    spawn_on<Reflector>(1, std::move(server));
    auto client = co_await UdpSocket::open(any_port);
    for (const std::size_t size : {0, 1, 1500, 9000}) {
      const std::string text = aids::numbered_lines(90).substr(0, size);
      EXPECT_TRUE(client.send(address, text));
      const Datagram echo = co_await next_from(client);
      EXPECT_EQ(echo.text(), text);
      EXPECT_EQ(echo.from, address);
      EXPECT_EQ(echo.local_port, client.port());
    }
    client.send(address, std::string(UdpSocket::max_datagram_bytes, 'x'));
    EXPECT_EQ((co_await next_from(client)).bytes().size(), UdpSocket::max_datagram_bytes);
  });
}

TEST(Udp, SendsABurstInOrderEvenPastItsLimitOrIfDestroyedAtOnce) {
  run({.shards = 1}, []() -> Task<> {
    auto receiver = co_await UdpSocket::open(any_port);
    for (const std::size_t limit : {net::UdpOptions{}.send_limit, std::size_t{1000}}) {
      {
        auto sender = co_await UdpSocket::open(any_port, {.send_limit = limit});
        for (int number = 0; number < 150; ++number) {
          EXPECT_TRUE(sender.send(receiver.address(), std::to_string(number)));
        }
      }
      for (int number = 0; number < 150; ++number) {
        EXPECT_EQ((co_await next_from(receiver)).text(), std::to_string(number));
      }
    }
  });
}

TEST(Udp, KeepsDatagramsInOrderForASuspendedActor) {
  run({.shards = 1}, []() -> Task<> {
    auto server = co_await UdpSocket::open(any_port);
    auto client = co_await UdpSocket::open(any_port);
    auto gate = co_await UdpSocket::open(any_port);
    const net::Address address = server.address();
    const auto reflector = spawn<Reflector>(std::move(server));
    reflector.send(Hold{[](UdpSocket& opener) -> Task<> { co_await opener.receive(); }(gate)});
    for (int number = 0; number < 150; ++number) client.send(address, std::to_string(number));
    co_await client.drained();
    client.send(gate.address(), "go");
    for (int number = 0; number < 150; ++number) {
      EXPECT_EQ((co_await next_from(client)).text(), std::to_string(number));
    }
  });
}

TEST(Udp, DeliversNothingOnceDestroyedAndFreesItsPort) {
  run({.shards = 1}, []() -> Task<> {
    auto server = co_await UdpSocket::open(any_port);
    auto client = co_await UdpSocket::open(any_port);
    const net::Address address = server.address();
    EXPECT_THAT(co_await aids::error_from<std::system_error>(UdpSocket::open(address)),
                HasSubstr("cannot open a UDP socket on " + address.to_string()));
    const auto reflector = spawn<Reflector>(std::move(server));
    for (const char* text : {"echo", "close", "late", "late"}) client.send(address, text);
    co_await next_from(client);
    while (co_await reflector.ask(Count{}, aids::patience) < 2) co_await sleep(1ms);
    EXPECT_EQ(co_await reflector.ask(Count{}, aids::patience), 2);
    EXPECT_EQ((co_await UdpSocket::open(address)).address(), address);
  });
}

// Each datagram that it gets makes two more, so its socket is never empty.
class Flooder : public Actor<Flooder> {
 public:
  explicit Flooder(UdpSocket socket) : socket_(std::move(socket)) {
    socket_.read(self());
    socket_.send(socket_.address(), "more");
  }
  void on(const Datagram& datagram) {
    ++count_;
    socket_.send(datagram.from, datagram.bytes());
    socket_.send(datagram.from, datagram.bytes());
  }
  int on(Count) const { return count_; }

 private:
  UdpSocket socket_;
  int count_ = 0;
};

TEST(Udp, AFloodLeavesTimersMessagesOtherSocketsAndShutdownWorking) {
  run({.shards = 1}, []() -> Task<> {
    const auto flooder = spawn<Flooder>(co_await UdpSocket::open(any_port));
    auto quiet = co_await UdpSocket::open(any_port);
    while (co_await flooder.ask(Count{}, aids::patience) < 2000) {
      quiet.send(quiet.address(), "still here");
      EXPECT_EQ((co_await next_from(quiet)).text(), "still here");
      co_await sleep(1ms);
    }
  });
}

TEST(Udp, CountsAndLogsWhatTheSystemRefusesAndSendsTheRest) {
  const aids::CapturedLog log;
  run({.shards = 1}, []() -> Task<> {
    auto socket = co_await UdpSocket::open(any_port);
    socket.send(socket.address(), "before");
    socket.send(net::Address{"::1", socket.port()}, "wrong family");
    socket.send(socket.address(), "after");
    EXPECT_EQ((co_await next_from(socket)).text(), "before");
    EXPECT_EQ((co_await next_from(socket)).text(), "after");
    EXPECT_EQ(socket.dropped(), 1U);
  });
  EXPECT_THAT(log.lines(), ::testing::Contains(HasSubstr("dropped a datagram")));
}

TEST(Udp, RefusesNamesAndOversizedDatagramsAndSurvivesACancelledReceive) {
  run({.shards = 1}, []() -> Task<> {
    auto socket = co_await UdpSocket::open(any_port);
    EXPECT_THAT([&] { socket.send("localhost:9", "x"); },
                ::testing::ThrowsMessage<std::invalid_argument>(HasSubstr("net::resolve")));
    EXPECT_THAT([&] { socket.send(socket.address(), std::string(65'508, 'x')); },
                ::testing::ThrowsMessage<std::invalid_argument>(HasSubstr("65507")));
    EXPECT_THROW(co_await timeout_after(1ms, socket.receive()), Timeout);
    socket.send(socket.address(), "kept");
    EXPECT_EQ((co_await next_from(socket)).text(), "kept");
  });
}

}  // namespace udp_test
}  // namespace
