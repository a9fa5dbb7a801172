// A program of its own, because it replaces operator new.

#include <cstdlib>
#include <new>

#include "net/stream_aids.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc{};
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace {

using namespace troupe;

Task<> round_trips(net::Connection& client, std::string_view message, int count) {
  for (; count > 0; --count) {
    client.write(message);
    for (std::size_t left = message.size(); left > 0;) left -= (co_await client.receive())->size();
  }
}

TEST(Streams, AllocateNothingPerMessageOnceWarm) {
  run({.shards = 1}, []() -> Task<> {
    auto [client, server] = co_await aids::connected_ends();
    spawn<aids::Mirror>(std::move(server));
    EXPECT_GT(allocations, 0U) << "the counter works";
    for (const std::size_t size : {64, 16384}) {
      const std::string message(size, 'x');
      co_await round_trips(client, message, 1000);
      const std::size_t before = allocations;
      co_await round_trips(client, message, 2000);
      EXPECT_LT(allocations - before, 10U) << "with messages of " << size << " bytes";
    }
  });
}

}  // namespace
