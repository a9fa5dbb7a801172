#include <fstream>

#include "cluster_aids.hpp"

namespace {
namespace connection_test {

using namespace cluster_aids;
using Outages = ClusterTest;

std::string outcome_of(const cluster::Options& options) {
  return troupe::run({.shards = 1}, [&]() -> Task<std::string> {
    co_return co_await error_from<cluster::Unavailable>(Node::connect(options));
  });
}

constexpr const char* connected = "no exception";

class Watchman : public troupe::Actor<Watchman> {
 public:
  Watchman(const Notes& notes, aids::Journal journal) : journal_(std::move(journal)) {
    notes.watch(self());
  }
  void on(const cluster::Lost& lost) {
    journal_.add(lost.name + ": " + lost.why);
    stop();
  }

 private:
  aids::Journal journal_;
};

TEST(Connecting, ABadUrlIsRefusedRatherThanGuessedAt) {
  EXPECT_THAT(outcome_of({.url = " , "}), HasSubstr("no NATS server was named"));
  aids::NatsServer server{{}};
  for (const std::string& url :
       {"nats://:" + server.port(), "http://127.0.0.1:" + server.port(), server.url() + "x"}) {
    EXPECT_THAT(outcome_of({.url = url}), HasSubstr("is not nats://HOST:PORT"));
  }
  EXPECT_EQ(outcome_of({.url = " NATS://127.0.0.1:" + server.port() + "/\r\n"}), connected);
  aids::NatsServer stopped{{}};
  stopped.kill();
  EXPECT_THAT(outcome_of({.url = stopped.url()}), HasSubstr("cannot connect to " + stopped.url()));
  EXPECT_EQ(outcome_of({.url = stopped.url() + ", " + server.url()}), connected);
}

TEST(Connecting, CredentialsAreCheckedAndKeptOutOfErrors) {
  const aids::NatsServer server{{"--user", "ann", "--pass", "sesame"}};
  EXPECT_EQ(outcome_of({.url = server.url(), .user = "ann", .password = "sesame"}), connected);
  EXPECT_EQ(outcome_of({.url = "ann:sesame@127.0.0.1:" + server.port()}), connected);
  EXPECT_THAT(outcome_of({.url = "nats://ann:hunter2@127.0.0.1:" + server.port()}),
              testing::AllOf(HasSubstr("Authorization"), testing::Not(HasSubstr("hunter2"))));
  const aids::NatsServer by_token{{"--auth", "t0ken"}};
  EXPECT_EQ(outcome_of({.url = by_token.url(), .token = "t0ken"}), connected);
  EXPECT_THAT(outcome_of({.url = by_token.url()}), HasSubstr("Authorization"));
}

TEST(Connecting, CredentialsMayHoldQuotesAndBackslashes) {
  const std::string odd = R"(a"b\n\)";
  const aids::NatsServer server{{"--user", odd, "--pass", odd}};
  EXPECT_EQ(outcome_of({.url = server.url(), .user = odd, .password = odd}), connected);
  EXPECT_EQ(outcome_of({.url = fmt::format("{0}:{0}@127.0.0.1:{1}", odd, server.port())}),
            connected);
  const aids::NatsServer by_token{{"--auth", odd}};
  EXPECT_EQ(outcome_of({.url = by_token.url(), .token = odd}), connected);
}

TEST(Connecting, TlsChecksTheIssuerAndTheNameAndIsNeverSkipped) {
  const aids::Scratch folder;
  const auto certify = [&](const std::string& name, const std::string& host) {
    aids::Program openssl{{"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                           "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=" + name, "-addext",
                           "subjectAltName=" + host, "-keyout", folder / name + ".key", "-out",
                           folder / name}};
    EXPECT_EQ(openssl.wait(), 0);
    return std::vector<std::string>{
        "--tlscert",   folder / name, "--tlskey",      folder / name + ".key",
        "--tlsverify", "--tlscacert", folder / "right"};
  };
  const aids::NatsServer right{certify("right", "IP:127.0.0.1")};
  const aids::NatsServer misnamed{certify("misnamed", "DNS:elsewhere.invalid")};
  const aids::NatsServer plain{{}};
  const auto reaching = [&](const aids::NatsServer& server, const std::string& trusted) {
    return outcome_of({.url = server.url(),
                       .ca_file = folder / trusted,
                       .certificate_file = folder / "right",
                       .key_file = folder / "right.key"});
  };
  EXPECT_EQ(reaching(right, "right"), connected);
  EXPECT_THAT(reaching(right, "misnamed"), HasSubstr("self-signed"));
  EXPECT_THAT(reaching(misnamed, "misnamed"), HasSubstr("mismatch"));
  EXPECT_THAT(reaching(plain, "right"), HasSubstr("Secure"));
  EXPECT_THAT(outcome_of({.url = "tls://127.0.0.1:" + plain.port()}), HasSubstr("Secure"));
  EXPECT_NE(outcome_of({.url = right.url(), .ca_file = folder / "right"}), connected);
}

TEST(Connecting, ASmallerLimitOfTheServersIsTheSendersToo) {
  const aids::Scratch folder;
  std::ofstream{folder / "conf"} << "max_payload: 2048\n";
  const aids::NatsServer server{{"-c", folder / "conf"}};
  troupe::run({.shards = 1}, [&]() -> Task<> {
    const Notes notes{co_await Node::connect({.url = server.url()}), "notes"};
    co_await notes.expose(troupe::spawn<Notebook>());
    EXPECT_THROW(notes.send(Note{0, std::string(2048, 'x')}), troupe::LimitReached);
    for (int n = 0; n < 1000; ++n) notes.send(Note{n});
    EXPECT_THAT(co_await error_from<cluster::RemoteError>(notes.ask(Recall{}, patience)),
                HasSubstr("at most 1792"));
  });
}

TEST_F(Outages, MessagesWaitInABoundedBufferAndTheRestAreReported) {
  options.send_buffer_bytes = 10'000;
  run([&]() -> Task<> {
    const Node node = co_await connect();
    const Notes notes{node, "notes"};
    const auto notebook = troupe::spawn<Notebook>();
    co_await notes.expose(notebook);
    server.kill();
    co_await until([&] { return !node.is_connected(); });
    for (int n = 0; n < 1000; ++n) notes.send(Note{n});
    EXPECT_THAT(co_await error_from<cluster::Unavailable>(notes.ask(Note{})), HasSubstr("is full"));
    const int kept = 1001 - static_cast<int>(node.counters().unsent);
    EXPECT_THAT(kept, testing::AllOf(testing::Gt(400), testing::Lt(700)));

    server.start();
    const Recall all{static_cast<std::size_t>(kept)};
    EXPECT_EQ(co_await notebook.ask(all, patience), numbers_below(kept));
    EXPECT_EQ(node.counters().reconnections, 1U);
  });
}

TEST_F(Outages, AFrozenServerBlocksNoShardAndIsNoticed) {
  options.server_timeout = 500ms;
  run([&]() -> Task<> {
    const Node node = co_await connect();
    const Notes notes{node, "notes"};
    co_await node.flush();
    server.freeze();
    const Note large{0, std::string(1'000'000, 'x')};
    for (int round = 0; round < 30; ++round) {
      notes.send(large);
      co_await troupe::yield();
    }
    co_await until([&] { return !node.is_connected(); });
    EXPECT_GT(node.counters().unsent, 0U);
    server.thaw();
    co_await until([&] {
      const cluster::Counters counters = node.counters();
      return node.is_connected() && counters.sent + counters.unconfirmed + counters.unsent == 30;
    });
  });
}

TEST_F(Outages, ShutdownDoesNotWaitForAServerThatIsAway) {
  std::optional<Node> node;
  run([&]() -> Task<> {
    node = co_await connect();
    server.kill();
    co_await until([&] { return !node->is_connected(); });
    Notes{*node, "notes"}.send(Note{});
  });
  EXPECT_EQ(node->counters().unsent, 1U);
}

TEST_F(Outages, AWatchReportsAFrozenNodeAndADeadOne) {
  options.heartbeat = 100ms;
  aids::Program other{{TROUPE_PROGRAMS "/remote_counter", server.url()}};
  other.output.skip_to("total 1");
  run([&]() -> Task<> {
    const Node node = co_await connect();
    const Notes counter{node, "counter"};
    const aids::Journal journal;
    other.freeze();
    co_await troupe::spawn<Watchman>(counter, journal).stopped();
    EXPECT_THAT(journal.entries(), ElementsAre("counter: its node does not answer"));

    other.thaw();
    const auto watchman = troupe::spawn<Watchman>(counter, journal);
    co_await error_from<cluster::RemoteError>(counter.ask(Note{}, patience));
    other.signal(SIGKILL);
    co_await watchman.stopped();
    EXPECT_EQ(co_await Notes(node, "unheard of").lost(), "nobody has that name");
  });
}

TEST_F(Outages, AWatchIsQuietWhileTheActorLivesAndNotFooledByASuccessor) {
  options.heartbeat = 300ms;
  run([&]() -> Task<> {
    const Notes notes{co_await connect(), "notes"};
    const auto first = troupe::spawn<Notebook>();
    co_await notes.expose(first);
    const aids::Journal journal;
    const auto watchman = troupe::spawn<Watchman>(notes, journal);
    co_await error_from<troupe::Timeout>(watchman.stopped().within(1s));
    EXPECT_THAT(journal.entries(), ElementsAre());
    first.stop();
    co_await first.stopped();
    co_await notes.expose(troupe::spawn<Notebook>());
    co_await watchman.stopped().within(patience);
    EXPECT_THAT(journal.entries(), ElementsAre("notes: another actor has its name now"));
  });
}

}  // namespace connection_test
}  // namespace
