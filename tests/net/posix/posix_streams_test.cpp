#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

#include "net/stream_aids.hpp"
#include "troupe/core/driver.hpp"

namespace {
namespace posix_streams_test {

using namespace std::chrono_literals;
using namespace aids;
using namespace troupe;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

net::Address socket_file() { return fmt::format("unix:/tmp/troupe-streams-{}.sock", ::getpid()); }

TEST(UnixSockets, ServeAsTcpDoesAndLeaveNoFile) {
  run({.shards = 2}, []() -> Task<> {
    auto server = co_await net::serve<Mirror>(socket_file());
    EXPECT_EQ(server.address(), socket_file());
    net::Connection client = co_await net::connect(socket_file());
    const std::string text = numbered_lines(10'000);
    client.write(text);
    client.shutdown_write();
    EXPECT_TRUE(co_await receive_text(client) == text);

    const std::string too_long = "unix:/tmp/" + std::string(200, 'x');
    EXPECT_THAT(co_await error_from<std::system_error>(net::serve<Mirror>(too_long)),
                HasSubstr("path has at most"));
  });
  EXPECT_NE(::access(socket_file().host().c_str(), F_OK), 0);
}

TEST(DualStackListeners, KnowAnIpv4ClientByItsPlainAddress) {
  run({.shards = 1}, []() -> Task<> {
    const OneShot<net::Connection> accepted;
    const auto server = co_await net::listen({.address = "[::]:0"}, accepted);
    const net::Connection client =
        co_await net::connect(fmt::format("127.0.0.1:{}", server.port()));
    const net::Connection peer = co_await accepted.future();
    EXPECT_EQ(peer.remote_address(), client.local_address());
    EXPECT_EQ(peer.local_address(), client.remote_address());
    EXPECT_EQ(peer.remote_address()->host(), "127.0.0.1");
  });
}

class LateServer : public Actor<LateServer> {
 public:
  Task<> on(Started) {
    co_await sleep(10ms);
    server_ = co_await net::serve<Mirror>(socket_file());
  }

 private:
  net::Server server_;
};

TEST(Reconnecting, KeepsTryingUntilTheServerIsUpAndComplainsOnce) {
  const CapturedLog log;
  run({.shards = 1}, []() -> Task<> {
    spawn<LateServer>();
    net::Reconnector reconnector{socket_file(), {.first_delay = 1ms, .max_delay = 2ms}};
    net::Connection client = co_await timeout_after(patience, reconnector.connect());
    client.write("up");
    EXPECT_EQ(co_await receive_text(client, 2), "up");
  });
  EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("trying again")));
}

/// Lowers this process's limit on descriptors while it lives.
class DescriptorLimit {
 public:
  explicit DescriptorLimit(rlim_t limit) {
    ::getrlimit(RLIMIT_NOFILE, &former_);
    const rlimit lowered{limit, former_.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &lowered);
  }
  ~DescriptorLimit() { ::setrlimit(RLIMIT_NOFILE, &former_); }

 private:
  rlimit former_{};
};

TEST(Servers, SurviveRunningOutOfDescriptorsWithoutSpinning) {
  const CapturedLog log;
  const DescriptorLimit limit{200};
  run({.shards = 1}, [&]() -> Task<> {
    auto server = co_await net::serve<Mirror>(any_port);
    const Endpoint loopback = net::Address{any_port}.endpoint().value();
    std::vector<Handle> hoard;
    try {
      for (;;) hoard.push_back(detail::this_driver().open_datagram(loopback));
    } catch (const std::system_error&) {
      hoard.pop_back();  // the client gets the last one
    }
    net::Connection client = co_await net::connect(server.address());
    EXPECT_THAT(co_await error_from<std::system_error>(net::connect(server.address())),
                HasSubstr("ulimit -n, is 200"));
    client.write("waiting");
    const std::clock_t before = std::clock();
    co_await sleep(120ms);
    EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 20);

    hoard.clear();
    EXPECT_EQ(co_await receive_text(client, 7), "waiting");
  });
  EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("ulimit -n, is 200")));
}

TEST(ShutdownSignal, CatchesFromTheCallOnAndLeavesTheHostsHandlersAsTheyWere) {
  for (const int number : {SIGINT, SIGTERM}) {
    const auto former = std::signal(number, SIG_IGN);
    const auto on_sigpipe = std::signal(SIGPIPE, SIG_DFL);
    run({.shards = 2}, [&]() -> Task<> {
      auto stop = shutdown_signal();
      EXPECT_EQ(std::raise(number), 0);
      co_await timeout_after(patience, std::move(stop));
    });
    EXPECT_EQ(std::signal(number, former), SIG_IGN);
    EXPECT_EQ(std::signal(SIGPIPE, on_sigpipe), SIG_DFL);
  }
}

}  // namespace posix_streams_test
}  // namespace
