#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "driver_rig.hpp"

namespace {
namespace driver_test {

using namespace std::chrono_literals;
using namespace troupe;
using troupe::testing::Recorder;
using Drivers = troupe::testing::DriverRig;

TEST(DriverNames, IgnoreCaseAndSpacesAndListTheChoices) {
  EXPECT_EQ(parse_driver(" IO_Uring\r\n"), DriverKind::io_uring);
  EXPECT_EQ(parse_driver(to_string(DriverKind::poll)), DriverKind::poll);
  EXPECT_THAT([] { parse_driver("select"); },
              ::testing::ThrowsMessage<std::invalid_argument>(::testing::HasSubstr("epoll")));
}

TEST_F(Drivers, LoseNoWakeWhetherItComesBeforeOrDuringTheWait) {
  std::atomic<int> asked = 0;
  std::atomic<int> answered = 0;
  constexpr int rounds = 300;
  std::thread waker{[&] {
    for (int round = 1; round <= rounds; ++round) {
      asked = round;
      driver->wake();
      while (answered != round) std::this_thread::yield();
    }
  }};
  while (answered != rounds) {
    driver->wait(std::nullopt);
    driver->dispatch();
    answered = asked.load();
  }
  waker.join();
}

TEST_F(Drivers, SleepWhenIdleEvenWithUnreadInput) {
  auto [client, server] = connected_pair();
  driver->stop_input(*server->channel);
  client->send("unread");
  client->close();
  driver->wake();
  int waits = 0;
  for (const auto end = std::chrono::steady_clock::now() + 30ms;
       std::chrono::steady_clock::now() < end; ++waits) {
    driver->wait(10ms);
    driver->dispatch();
  }
  EXPECT_LT(waits, 20);
}

TEST_F(Drivers, CarryMoreThanAnyBufferHoldsInOrderAndThenEndOfInput) {
  auto [client, server] = connected_pair();
  const std::string text = pattern(12'000'000);
  for (std::size_t at = 0; at < text.size(); at += 50'000) client->send(text.substr(at, 50'000));
  server->after_receiving = [&] { driver->stop_input(*server->channel); };
  run_until([&] {
    driver->start_input(*server->channel);
    return client->unsent.empty();
  });
  server->after_receiving = nullptr;
  EXPECT_FALSE(driver->shutdown_write(*client->channel));
  run_until([&] { return server->ended.has_value(); });
  EXPECT_FALSE(*server->ended);
  EXPECT_TRUE(server->received == text);
}

// More than io_uring has buffers, room for requests, or completions in one dispatch.
TEST_F(Drivers, ServeHundredsOfStreamsThatAreReadyAtOnce) {
  std::vector<std::pair<Recorder*, Recorder*>> pairs(300);
  std::generate(pairs.begin(), pairs.end(), [&] { return connected_pair(); });
  for (auto [client, server] : pairs) {
    client->send("ping");
    server->send("pong");
  }
  for (int polls = 0; polls < 100; ++polls) driver->wait(0ns);
  for (auto [client, server] : pairs) {
    run_until([&] { return server->received == "ping" && client->received == "pong"; });
  }
}

TEST_F(Drivers, GiveAReusedDescriptorNoneOfTheOldEvents) {
  auto [first_client, first] = connected_pair();
  auto [second_client, second] = connected_pair();
  Recorder* fresh = nullptr;
  first->after_receiving = second->after_receiving = [&] {
    first->close();
    second->close();
    fresh = &reading(driver->open_datagram(loopback()));
  };
  first_client->send("old");
  second_client->send("old");
  run_until([&] { return first_client->ended && second_client->ended; });
  EXPECT_EQ(first->received + second->received, "old");
  EXPECT_TRUE(fresh->datagrams.empty() && !fresh->ended);
}

TEST_F(Drivers, CloseWithAReceiveAndASendPendingAndThenWatchNothing) {
  auto [client, server] = connected_pair();
  driver->stop_input(*server->channel);
  client->send(pattern(16'000'000));
  driver->wait(0ns);
  client->unsent.clear();
  client->close();
  driver->start_input(*server->channel);
  run_until([&] { return server->ended.has_value(); });
  server->close();
  run_until([&] { return !driver->is_watching(); });
}

TEST_F(Drivers, ReportADeadPeerAsAnError) {
  auto [client, server] = connected_pair();
  EXPECT_FALSE(driver->set_option(server->channel->handle, SocketOption::reset_on_close, 1));
  server->close();
  run_until([&] { return client->ended.has_value(); });
  EXPECT_EQ(*client->ended, std::errc::connection_reset);
  client->send("anyone?");
  run_until([&] { return !client->sending; });
  EXPECT_TRUE(client->send_error);
}

TEST_F(Drivers, RefuseAPortInUseAndFreeItOnClose) {
  Recorder& listener = reading(driver->listen(loopback()));
  const Endpoint taken = endpoint_of(listener);
  driver->wait(0ns);
  EXPECT_THROW(driver->listen(taken), std::system_error);
  listener.close();
  const Handle again = driver->listen(taken);
  EXPECT_EQ(driver->local_endpoint(again), taken);
}

TEST_F(Drivers, CarryBatchesOfDatagramsWithTheirSender) {
  Recorder& receiver = reading(driver->open_datagram(loopback()));
  Recorder& sender = attach(driver->open_datagram(loopback()));
  std::vector<OutgoingDatagram> batch(40);
  for (std::size_t size = 0; size < batch.size(); ++size) {
    batch[size] = {endpoint_of(receiver), Bytes{pattern(size)}};
  }
  driver->send_datagrams(*sender.channel, batch);
  run_until([&] { return receiver.datagrams.size() == batch.size(); });
  for (std::size_t index = 0; index < batch.size(); ++index) {
    EXPECT_EQ(receiver.datagrams[index].bytes, batch[index].bytes);
    EXPECT_EQ(receiver.datagrams[index].to, endpoint_of(sender));
  }
}

TEST(ByteSlices, OutliveTheirSourceAndItsThread) {
  Bytes slice;
  std::thread{[&] { slice = Bytes{"hello, world"}.slice(7); }}.join();
  EXPECT_EQ(slice, "world");
  EXPECT_THROW(slice.slice(6), std::out_of_range);
}

TEST(ByteBuffers, NeverChangeWhatWasTaken) {
  ByteBuffer buffer;
  std::string appended;
  std::vector<Bytes> taken;
  for (std::size_t round = 0; round < 500; ++round) {
    const std::string piece(round * 7 % 300, static_cast<char>('a' + round % 26));
    buffer.append(piece);
    appended += piece;
    taken.push_back(buffer.take(round * 13 % 290));
  }
  taken.push_back(buffer.take());
  std::string joined;
  for (const Bytes& piece : taken) joined += piece.view();
  EXPECT_EQ(joined, appended);
}

}  // namespace driver_test
}  // namespace
