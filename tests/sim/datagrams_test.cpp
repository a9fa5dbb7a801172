#include "net/stream_aids.hpp"
#include "troupe/sim/gtest.hpp"

namespace {
namespace datagrams_test {

using namespace std::chrono_literals;
using namespace troupe;
using net::UdpSocket;

Task<int> count_arrivals(UdpSocket& socket) {
  int count = 0;
  try {
    for (;; ++count) co_await timeout_after(1s, socket.receive());
  } catch (const Timeout&) {
    co_return count;
  }
}

TEST(SimulatedDatagrams, PastTheSendLimitAreCountedAndTheRestOutliveTheirSocket) {
  const aids::CapturedLog log;
  simulate({.faults = {.short_write = 1}}, []() -> Task<> {
    auto receiver = co_await UdpSocket::open("10.0.0.1:53");
    auto sender = co_await UdpSocket::open("10.0.0.2:0", {.send_limit = 10 * (72 + 128)});
    const auto burst = [&] {
      int taken = 0;
      for (int left = 25; left > 0; --left) {
        taken += sender.send(receiver.address(), std::string(72, 'x')) ? 1 : 0;
      }
      return taken;
    };
    EXPECT_EQ(burst(), 10);
    co_await sender.drained();
    EXPECT_EQ(burst(), 10);
    EXPECT_EQ(sender.dropped(), 30U);
    sender = {};
    EXPECT_EQ(co_await count_arrivals(receiver), 20);
  });
  EXPECT_THAT(log.lines(), ::testing::Contains(::testing::HasSubstr("send_limit")));
}

TEST(SimulatedDatagrams, AreLostOrDuplicatedOnlyAsTheFaultsSay) {
  const auto arrivals_of_100 = [](sim::Faults faults) {
    return simulate({.faults = faults}, []() -> Task<int> {
      auto socket = co_await UdpSocket::open("10.0.0.1:53");
      for (int left = 100; left > 0; --left) socket.send(socket.address(), "x");
      co_return co_await count_arrivals(socket);
    });
  };
  EXPECT_EQ(arrivals_of_100({.short_write = 0.5}), 100);
  EXPECT_EQ(arrivals_of_100({.datagram_loss = 1}), 0);
  EXPECT_EQ(arrivals_of_100({.datagram_duplication = 1}), 200);
}

struct Sink : Actor<Sink> {
  Task<> on(Started) { co_await sleep(1h); }
  void on(const net::Datagram&) {}
};

struct Forwarder : Actor<Forwarder> {
  Forwarder(UdpSocket from, int* counter) : socket(std::move(from)), count(counter) {
    socket.read(self());
  }
  void on(net::Datagram datagram) {
    ++*count;
    sink.send(std::move(datagram));
  }
  UdpSocket socket;
  int* count;
  Ref<Sink> sink = spawn<Sink>();
};

TEST(SimulatedDatagrams, WaitWithTheSystemWhileTheirActorFeedsAnOverloadedOne) {
  constexpr int total = 5000;
  int forwarded = 0;
  simulate([&]() -> Task<> {
    spawn<Forwarder>(co_await UdpSocket::open("10.0.0.1:53"), &forwarded);
    auto sender = co_await UdpSocket::open("10.0.0.2:0");
    for (int left = total; left > 0; --left) sender.send("10.0.0.1:53", "x");
    co_await sleep(1min);
    EXPECT_LT(forwarded, total / 2);
    co_await sleep(1h);
    EXPECT_EQ(forwarded, total);
  });
}

}  // namespace datagrams_test
}  // namespace
