#include <sys/socket.h>
#include <unistd.h>

#include "net/stream_aids.hpp"
#include "troupe/core/driver.hpp"

namespace {
namespace backlog_test {

using namespace std::chrono_literals;
using namespace troupe;

TEST(UnixSockets, WithAFullBacklogMakeAClientWait) {
  run({.shards = 1}, []() -> Task<> {
    const net::Address address = fmt::format("unix:/tmp/troupe-backlog-{}.sock", ::getpid());
    const Handle listener = detail::this_driver().listen(*address.endpoint());
    const auto descriptor = static_cast<int>(listener.native());
    EXPECT_EQ(::listen(descriptor, 0), 0);  // room for one
    const net::Connection first = co_await net::connect(address);
    EXPECT_THAT(co_await aids::error_from<Timeout>(net::connect(address, {.timeout = 20ms})),
                ::testing::HasSubstr("cannot connect"));

    start([descriptor]() -> Task<> {
      co_return static_cast<void>(::close(::accept(descriptor, nullptr, nullptr)));
    });
    EXPECT_TRUE(co_await net::connect(address));
  });
}

}  // namespace backlog_test
}  // namespace
