// Slow peers, slow actors, closing and shutdown.

#include "stream_aids.hpp"

namespace {
namespace pressure_test {

using namespace std::chrono_literals;
using namespace aids;
using namespace troupe;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// More than the kernel's buffers hold between two ends.
const Bytes& flood() {
  static const Bytes bytes = [] {
    const std::string part = numbered_lines(1001);
    ByteBuffer whole;
    for (int count = 0; count < 240; ++count) whole.append(part);
    return whole.take();
  }();
  return bytes;
}

/// Returns once the peer has stopped taking what was written.
Task<> until_stalled(net::Connection& writer) {
  EXPECT_THAT(co_await error_from<Timeout>(writer.drained(30ms)), HasSubstr("peer to read"));
}

TEST(Pressure, StopsAnEchoFromReadingMoreThanItCanSendBack) {
  run({.shards = 1}, []() -> Task<> {
    auto [client, server] = co_await connected_ends({.write_limit = 1'000'000});
    const net::Writer echoed = server.writer();
    spawn<Mirror>(std::move(server));
    client.write(flood());
    client.shutdown_write();
    co_await until_stalled(client);
    EXPECT_TRUE(echoed.is_writable());
    EXPECT_TRUE(co_await receive_text(client) == flood().view());
  });
}

class Feeder : public Actor<Feeder> {
 public:
  explicit Feeder(net::Connection peer) : peer_(std::move(peer)) { peer_.read(self()); }
  bool on(Bytes bytes) {
    peer_.write(std::move(bytes));
    return peer_.is_writable();
  }
  static void on(net::Data) {}
  void on(net::Closed closed) { error_ = closed.error; }
  bool on(net::Error expected) const { return error_ == expected; }

 private:
  net::Connection peer_;
  std::error_code error_;
};

TEST(Pressure, ClosesAClientThatNeverReadsWhileAnotherLosesNothing) {
  const CapturedLog log;
  run({.shards = 1}, []() -> Task<> {
    auto [deaf, to_deaf] = co_await connected_ends({.write_limit = 100'000});
    auto [keen, to_keen] = co_await connected_ends({.write_limit = 100'000});
    const auto feeder = spawn<Feeder>(std::move(to_deaf));
    const Bytes piece = flood().slice(0, 90'000);
    while (co_await feeder.ask(piece, patience)) {
      to_keen.write(piece);
      EXPECT_TRUE(co_await receive_text(keen, piece.size()) == piece.view());
    }
    EXPECT_TRUE(co_await feeder.ask(net::Error::write_limit, patience));
    EXPECT_THAT(co_await error_from<std::system_error>(receive_text(deaf)), HasSubstr("reset"));
  });
  EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("write_limit")));
}

class Producer : public Actor<Producer> {
 public:
  explicit Producer(net::Connection peer) : peer_(std::move(peer)) {}
  Task<> on(Started) {
    for (const Bytes& half : {flood().slice(0, 12'000'000), flood().slice(12'000'000)}) {
      peer_.write(half.slice(0, half.size() - 1));
      peer_.write(half.slice(half.size() - 1));
      co_await peer_.drained(patience);
    }
    stop();
  }

 private:
  net::Connection peer_;
};

TEST(Pressure, NeverClosesAWriterThatAwaitsDrained) {
  run({.shards = 2}, []() -> Task<> {
    auto [client, server] = co_await connected_ends({.write_limit = 1000});
    spawn_on<Producer>(1, std::move(server));
    EXPECT_TRUE(co_await receive_text(client) == flood().view());
  });
}

/// Is suspended from the start until its gate gets a byte. Then it counts what it is sent.
class Sink : public Actor<Sink> {
 public:
  struct Total {};
  explicit Sink(net::Connection gate) : gate_(std::move(gate)) {}
  Task<> on(Started) { co_await gate_.receive(); }
  void on(net::Data data) { total_ += data.bytes().size(); }
  void on(net::Line line) { total_ += line.text().size() + 1; }
  static void on(net::Closed) {}
  std::size_t on(Total) const { return total_; }

 private:
  net::Connection gate_;
  std::size_t total_ = 0;
};

TEST(Pressure, LeavesASuspendedActorsInputWithItsPeer) {
  run({.shards = 1}, []() -> Task<> {
    auto [opener, gate] = co_await connected_ends();
    auto [client, server] = co_await connected_ends();
    const auto sink = spawn<Sink>(std::move(gate));
    server.read(sink);
    client.write(flood());
    co_await until_stalled(client);
    opener.write("!");
    while (co_await sink.ask(Sink::Total{}, patience) != flood().size()) {
    }
  });
}

class Forwarder : public Actor<Forwarder> {
 public:
  struct Count {};
  Forwarder(net::Connection peer, Ref<Sink> sink) : peer_(std::move(peer)), sink_(sink) {
    peer_.read(self(), net::Lines{});
  }
  void on(net::Line line) {
    ++count_;
    if (sink_) sink_.send(std::move(line));
  }
  void on(net::Closed) { stop(); }
  int on(Count) const { return count_; }

 private:
  net::Connection peer_;
  Ref<Sink> sink_;
  int count_ = 0;
};

TEST(Pressure, ReachesTheSocketOfWhoeverFeedsAnOverloadedActor) {
  run({.shards = 1}, []() -> Task<> {
    auto [opener, gate] = co_await connected_ends();
    auto [client, server] = co_await connected_ends();
    const auto sink = spawn<Sink>(std::move(gate));
    const auto forwarder = spawn<Forwarder>(std::move(server), sink);
    const Bytes lines = flood().slice(0, 1'000'000);
    client.write(lines);
    while (co_await forwarder.ask(Forwarder::Count{}, patience) < 1000) {
    }
    co_await sleep(30ms);
    EXPECT_LT(co_await forwarder.ask(Forwarder::Count{}, patience), 1100);
    opener.write("!");
    client.shutdown_write();
    co_await forwarder.stopped();
    EXPECT_EQ(co_await sink.ask(Sink::Total{}, patience), lines.size());
  });
}

TEST(Pressure, OnOneSocketLeavesTimersAndOtherSocketsRunning) {
  run({.shards = 1}, []() -> Task<> {
    auto [flooder, flooded] = co_await connected_ends();
    auto [client, server] = co_await connected_ends();
    const auto forwarder = spawn<Forwarder>(std::move(flooded), Ref<Sink>{});
    spawn<Mirror>(std::move(server));
    flooder.write(std::string(8'000'000, '\n'));
    while (co_await forwarder.ask(Forwarder::Count{}, patience) == 0) {
    }
    co_await sleep(1us);
    client.write("ping");
    EXPECT_EQ(co_await receive_text(client, 4), "ping");
    EXPECT_LT(co_await forwarder.ask(Forwarder::Count{}, patience), 1'000'000);
    flooder.abort();
    forwarder.stop();
  });
}

TEST(Closing, WithUnreadInputCutsOffNothingThatWasWritten) {
  run({.shards = 1}, []() -> Task<> {
    auto [client, server] = co_await connected_ends();
    server.write(flood());
    server = {};
    std::size_t received = 0;
    while (const auto bytes = co_await client.receive()) {
      client.write("still talking");
      received += bytes->size();
    }
    EXPECT_EQ(received, flood().size());
  });
}

TEST(Closing, FreesTheSocketEvenIfThePeerNeverClosesOrReads) {
  const CapturedLog log;
  run({.shards = 1}, []() -> Task<> {
    auto [silent, brief] = co_await connected_ends();
    auto [deaf, lengthy] = co_await connected_ends({.close_timeout = 1ms});
    brief.write("bye");
    lengthy.write(flood());
    brief = {};
    lengthy = {};
    while (net::shard_traffic().open != 0) co_await sleep(5ms);
    EXPECT_EQ(co_await receive_text(silent), "bye");
  });
  EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("close_timeout")));
}

class SlowEcho : public Actor<SlowEcho> {
 public:
  explicit SlowEcho(net::Connection peer) : peer_(std::move(peer)) {
    peer_.read(self(), net::Lines{});
  }
  Task<> on(net::Line line) {
    peer_.write(line.bytes());
    co_await sleep(3ms);
  }
  void on(net::Closed) { stop(); }
  void on(Stopping) { peer_.write(flood()); }

 private:
  net::Connection peer_;
};

Future<> shut_down(std::shared_ptr<Runtime> runtime) {
  return blocking([](std::shared_ptr<Runtime> other) { other->shutdown(); }, std::move(runtime));
}

/// Starts a SlowEcho server that lasts as long as `runtime`.
net::Server slow_echo_on(Runtime& runtime) {
  return runtime.block_on([] { return net::serve<SlowEcho>(any_port); });
}

TEST(SocketShutdown, FinishesWhatWasReadAndFlushesWhatStoppingWrites) {
  auto service = std::make_shared<Runtime>(Options{.shards = 2, .shutdown_timeout = patience});
  const net::Server server = slow_echo_on(*service);
  run({.shards = 1}, [&]() -> Task<> {
    net::Connection client = co_await net::connect(server.address());
    client.write("a\nb\nc\nd\ne\nunfinished");
    std::string text = co_await receive_text(client, 1);
    auto done = shut_down(service);
    text += co_await receive_text(client);
    EXPECT_TRUE(text == "abcde" + flood().to_string());
    co_await done;
  });
}

TEST(SocketShutdown, GivesUpOnAPeerThatDoesNotReadAndSaysSo) {
  auto service = std::make_shared<Runtime>(Options{.shards = 1, .shutdown_timeout = 500ms});
  const net::Server server = slow_echo_on(*service);
  run({.shards = 1}, [&]() -> Task<> {
    net::Connection client = co_await net::connect(server.address());
    client.write("a\n");
    co_await client.receive();
    client.pause_reading();
    EXPECT_THAT(co_await error_from<ShutdownTimeout>(shut_down(service)),
                HasSubstr("1 connection(s)"));
  });
}

class Puller : public Actor<Puller> {
 public:
  explicit Puller(net::Connection peer) : peer_(std::move(peer)) {}
  Task<> on(Started) {
    while (const auto bytes = co_await peer_.receive()) peer_.write(*bytes);
  }

 private:
  net::Connection peer_;
};

TEST(SocketShutdown, IsNotHeldUpByHandlersThatWaitOnSilentPeers) {
  EXPECT_NO_THROW(run({.shards = 2, .shutdown_timeout = patience}, []() -> Task<> {
    auto [client, server] = co_await connected_ends();
    spawn_on<Puller>(0, std::move(client));
    spawn_on<Puller>(1, std::move(server));
  }));
}

}  // namespace pressure_test
}  // namespace
