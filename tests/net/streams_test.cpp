// What a connection delivers, and in what order.

#include "stream_aids.hpp"
#include "troupe/core/random.hpp"

namespace {
namespace streams_test {

using namespace std::chrono_literals;
using namespace aids;
using namespace troupe;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// What a Scribe with this framer makes of `input`. It checks that the Scribe could still answer.
template <class F>
std::vector<std::string> scribed(std::string input, F framer, net::ConnectionOptions options = {}) {
  const Journal journal;
  run({.shards = 2}, [&]() -> Task<> {
    auto [client, server] = co_await connected_ends(options);
    spawn_on<Scribe>(1, std::move(server), journal, framer);
    client.write(input);
    client.shutdown_write();
    EXPECT_EQ(co_await receive_text(client), "bye");
  });
  return journal.entries();
}

TEST(Streams, DeliverEveryLineAndThenClosedAndStillWrite) {
  EXPECT_THAT(scribed("one\r\n\nlast", net::Lines{}), ElementsAre("one", "", "last", "closed: "));
}

TEST(Streams, EndWithAReasonOnInputThatCannotBeFramed) {
  EXPECT_THAT(scribed("ok\ntoo long\nlost\n", net::Lines{.max_bytes = 4}),
              ElementsAre("ok", HasSubstr("longer than max_bytes")));
  const net::LengthPrefixed frames{.max_bytes = 5, .prefix_bytes = 1};
  EXPECT_THAT(scribed("\2hi\3x", frames), ElementsAre("hi", HasSubstr("middle of a message")));
  EXPECT_THAT(scribed("\6", frames), ElementsAre(HasSubstr("6 bytes, where the limit is 5")));
}

struct Words {
  static std::optional<net::Frame> next(net::Input& input) {
    if (input.view().starts_with('!')) throw std::runtime_error("no shouting");
    const std::size_t space = input.view().find(' ');
    if (space == std::string_view::npos) return std::nullopt;
    net::Frame word{input.take(space)};
    input.skip(1);
    return word;
  }
};

TEST(Streams, RunAUsersFramerWithinTheReadLimit) {
  EXPECT_THAT(scribed("a bc !d ", Words{}), ElementsAre("a", "bc", "closed: no shouting"));
  EXPECT_THAT(scribed(std::string(500'000, 'x'), Words{}, {.read_limit = 1000}),
              ElementsAre(HasSubstr("read_limit")));
}

class Scripted : public Actor<Scripted> {
 public:
  struct Note {};
  struct Resume {};

  Scripted(net::Connection peer, Journal journal)
      : peer_(std::move(peer)), journal_(std::move(journal)) {
    peer_.read(self(), net::Lines{.max_bytes = 9});
  }

  Task<> on(net::Line line) {
    EXPECT_EQ(line.connection, peer_.id());
    if (line.text() == "sleep") co_await sleep(2ms);
    journal_.add(std::string{line.text()});
    if (line.text() == "note") self().send(Note{});
    if (line.text() == "upgrade") peer_.read(self(), Words{});
    if (line.text() == "abort") peer_.abort();
    if (line.text() == "throw") throw std::runtime_error("as asked");
    if (line.text() == "drop") {
      peer_ = {};
      after(5ms, net::Closed{.reason = "nothing more came"});
    }
    if (line.text() == "pause") {
      peer_.pause_reading();
      after(2ms, Resume{});
    }
  }
  void on(Resume) {
    journal_.add("resumed");
    peer_.resume_reading();
  }
  void on(Note) { journal_.add("noted"); }
  void on(net::LineTooLong) { journal_.add("too long"); }
  void on(net::Frame word) { journal_.add("word " + word.content.to_string()); }
  void on(net::Closed closed) {
    journal_.add("closed: " + closed.reason);
    stop();
  }

 private:
  net::Connection peer_;
  Journal journal_;
};

std::vector<std::string> acted_out(std::string script) {
  const Journal journal;
  run({.shards = 1}, [&]() -> Task<> {
    auto [client, server] = co_await connected_ends();
    client.write(script);
    client.shutdown_write();
    co_await spawn<Scripted>(std::move(server), journal).stopped();
  });
  return journal.entries();
}

TEST(Streams, QueueTheirNextEventBehindWaitingMessagesAndSuspendedHandlers) {
  EXPECT_THAT(
      acted_out("note\nsleep\nfar too long\npause\nend\n"),
      ElementsAre("note", "noted", "sleep", "too long", "pause", "resumed", "end", "closed: "));
}

TEST(Streams, ChangeFramerWithoutLosingAByte) {
  EXPECT_THAT(acted_out("upgrade\na\nb c "),
              ElementsAre("upgrade", "word a\nb", "word c", "closed: "));
}

TEST(Streams, DeliverNothingMoreOnceDestroyedOrAborted) {
  const CapturedLog log;
  EXPECT_THAT(acted_out("drop\nunseen\n"), ElementsAre("drop", "closed: nothing more came"));
  EXPECT_THAT(acted_out("abort\nunseen\n"), ElementsAre("abort", HasSubstr("aborted")));
  EXPECT_THAT(acted_out("throw\nunseen\n"), ElementsAre("throw"));
  EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("as asked")));
}

TEST(Streams, GatherATurnsWritesInOrderWhetherCopiedOrShared) {
  run({.shards = 1}, []() -> Task<> {
    auto [client, server] = co_await connected_ends();
    const Bytes text{numbered_lines(3000)};
    for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
      size = (size * 7 + 13) % 1500;
      if (size % 2 == 0) {
        client.write(text.slice(at, size));
      } else {
        client.writer().write(text.view().substr(at, size));
      }
    }
    EXPECT_EQ(client.unsent_bytes(), text.size());
    client = {};
    EXPECT_TRUE(co_await receive_text(server) == text.view());
    EXPECT_EQ(net::shard_traffic().bytes_sent, text.size());
    EXPECT_EQ(net::shard_traffic().bytes_received, text.size());
  });
}

/// Writes `text` in pieces of random size, with random waits, and then ends its output.
Task<> write_fitfully(net::Connection& to, Bytes text, Random random) {
  while (!text.empty()) {
    const Bytes piece = text.slice(0, random.below(1U << random.below(18)));
    text.remove_prefix(piece.size());
    random.chance(0.5) ? to.write(piece) : to.write(piece.view());
    if (random.chance(0.3)) co_await yield();
    if (random.chance(0.1)) co_await to.drained(patience);
  }
  to.shutdown_write();
}

/// Echoes lines, while pausing, suspending and replacing its reader at random.
class Fidget : public Actor<Fidget> {
 public:
  struct Resume {};
  Fidget(net::Connection peer, Random random) : peer_(std::move(peer)), random_(random) {
    peer_.read(self(), net::Lines{});
  }
  Task<> on(net::Line line) {
    if (random_.chance(0.02)) peer_.read(self(), net::Lines{});
    if (random_.chance(0.02)) co_await yield();
    if (random_.chance(0.005)) {
      peer_.pause_reading();
      after(random_.between(0us, 100us), Resume{});
    }
    peer_.write(line.bytes());
    peer_.write("\n");
  }
  void on(Resume) { peer_.resume_reading(); }
  void on(net::Closed) { stop(); }

 private:
  net::Connection peer_;
  Random random_;
};

TEST(Streams, CarryEveryByteHoweverBothSidesStopAndStart) {
  run({.shards = 2}, []() -> Task<> {
    const Bytes text{numbered_lines(3000)};
    for (unsigned seed = 0; seed < 8; ++seed) {
      auto [client, server] = co_await connected_ends({.write_limit = 100'000});
      spawn_on<Fidget>(seed % 2, std::move(server), Random{seed});
      const auto [echoed, nothing] =
          co_await when_all(receive_text(client), write_fitfully(client, text, Random{seed}));
      EXPECT_TRUE(echoed == text.view()) << "seed " << seed;
    }
  });
}

TEST(Streams, LoseNothingToACancelledReceive) {
  run({.shards = 1}, []() -> Task<> {
    auto [client, server] = co_await connected_ends();
    net::LengthPrefixed frames{.prefix_bytes = 1};
    client.write("\5hel");
    EXPECT_THAT(co_await error_from<Timeout>(timeout_after(2ms, server.receive(frames))),
                HasSubstr("input from a connection"));
    client.write("lo");
    client.shutdown_write();
    EXPECT_EQ((co_await server.receive(frames))->text(), "hello");
    EXPECT_FALSE(co_await server.receive(frames));
    EXPECT_FALSE(co_await server.receive());
  });
}

TEST(Streams, ReportADeadPeerWithoutASignal) {
  run({.shards = 1}, []() -> Task<> {
    auto [client, server] = co_await connected_ends();
    server.abort();
    EXPECT_THAT(co_await error_from<std::system_error>(client.receive()), HasSubstr("reset"));
    client.write("anyone?");
    EXPECT_FALSE(client.is_writable());
    EXPECT_THAT(co_await error_from<std::system_error>(client.drained()), HasSubstr("reset"));

    auto [writer, gone] = co_await connected_ends();
    gone = {};
    while (writer.is_writable()) {
      writer.write("anyone?");
      co_await error_from<std::system_error>(writer.drained());
    }
  });
}

TEST(Streams, FailWhenIdleButNotWhileThisSideIsPaused) {
  run({.shards = 1}, []() -> Task<> {
    auto [client, server] = co_await connected_ends();
    client.write("hello");
    EXPECT_EQ(co_await receive_text(server, 5), "hello");
    server.pause_reading();
    server.set_idle_timeout(1ms);
    co_await sleep(10ms);
    EXPECT_TRUE(server.is_writable());
    server.resume_reading();
    EXPECT_THAT(co_await error_from<std::system_error>(server.receive()), HasSubstr("idle"));
    EXPECT_EQ(co_await receive_text(client), "");
  });
}

class Borrower : public Actor<Borrower> {
 public:
  static void on(net::Connection connection) { EXPECT_THROW(connection.write("x"), Misuse); }
};

TEST(Streams, NameTheirMisuseAndStillFlush) {
  net::Connection outlives_its_runtime = run({.shards = 2}, []() -> Task<net::Connection> {
    auto [client, server] = co_await connected_ends();
    EXPECT_THROW(net::Connection{}.write("x"), Misuse);
    EXPECT_THROW(server.read(Ref<Mirror>{}), Misuse);
    client.shutdown_write();
    EXPECT_THROW(client.write("x"), Misuse);
    server.write("written before the move");
    co_await spawn_on<Borrower>(1).ask(std::move(server), patience);
    EXPECT_EQ(co_await receive_text(client), "written before the move");
    co_return std::move(client);
  });
  EXPECT_THROW(outlives_its_runtime.abort(), Misuse);
}

/// Greets with one byte, and then inverts every byte.
class Inverter final : public net::Filter, public net::FilterFactory {
 public:
  std::unique_ptr<Filter> make(const net::Address*) const override {
    return std::make_unique<Inverter>();
  }
  void start(net::Wire& wire) override { (wire_ = &wire)->send("#"); }
  void on_input(std::string_view bytes) override {
    if (!std::exchange(is_greeted_, true)) {
      if (bytes[0] != '#') return wire_->fail(net::Error::bad_input, "no greeting");
      bytes.remove_prefix(1);
      wire_->establish();
    }
    wire_->deliver(inverted(bytes));
  }
  void on_input_ended() override { wire_->end_input(); }
  void on_output(std::string_view bytes) override { wire_->send(inverted(bytes)); }
  void on_output_ended() override { wire_->send(inverted("end")); }

 private:
  static std::string inverted(std::string_view bytes) {
    std::string result{bytes};
    for (char& byte : result) byte = static_cast<char>(~byte);
    return result;
  }

  net::Wire* wire_ = nullptr;
  bool is_greeted_ = false;
};

TEST(Filters, TransformBothDirectionsAfterTheirHandshake) {
  run({.shards = 1}, []() -> Task<> {
    const net::ConnectionOptions inverted{.filter = std::make_shared<Inverter>()};
    auto [client, server] = co_await connected_ends(inverted, inverted);
    spawn<Mirror>(std::move(server));
    const std::string text = numbered_lines(8000);
    client.write(text);
    client.shutdown_write();
    EXPECT_TRUE(co_await receive_text(client) == text + "endend");
  });
}

TEST(Filters, CanStartInMidStreamAndFailWithAReason) {
  run({.shards = 1}, []() -> Task<> {
    auto [client, server] = co_await connected_ends();
    client.write("upgrade ?");
    Words words;
    EXPECT_EQ((co_await server.receive(words))->text(), "upgrade");
    server.write("plain");
    server.set_filter(std::make_unique<Inverter>());
    server.write("secret");
    EXPECT_EQ(co_await error_from<std::system_error>(server.established()), "no greeting");
    EXPECT_EQ(co_await receive_text(client), "plain#");
  });
}

}  // namespace streams_test
}  // namespace
