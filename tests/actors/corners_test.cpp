// Uses that are promised, but that few programs make.

#include <any>
#include <cstdint>

#include "runtime_aids.hpp"

namespace {
namespace corners {

using namespace std::chrono_literals;
using namespace troupe;

template <int>
struct Kind {};

struct Inherited {
  int on(Kind<1>) const noexcept { return one; }
  void on(Kind<2>, Reply<int> reply) const noexcept { reply.send(one + 1); }
  int one = 1;
};

// A `std::any` takes every other message by conversion.
class Shapes : public Inherited, public Actor<Shapes> {
 public:
  using Inherited::on;
  const int& on(const Kind<3>&) const { return three_; }
  Task<int> on(Kind<4>&&) const {
    co_await yield();
    co_return three_ + 1;
  }
  int on(const std::any&) { return ++three_; }
  void on(const std::any&, Reply<int> reply) { reply.send(++three_); }

 private:
  int three_ = 3;
};

TEST(Handlers, ThatAreConstWinOverOnesThatWouldConvertTheMessage) {
  run({.shards = 1}, []() -> Task<> {
    const auto shapes = spawn<Shapes>();
    const Topic<Kind<3>> topic;
    co_await topic.subscribe(shapes);
    topic.publish({});
    shapes.send(Kind<1>{});
    EXPECT_EQ(co_await when_all(shapes.ask(Kind<1>{}), shapes.ask(Kind<2>{}), shapes.ask(Kind<3>{}),
                                shapes.ask(Kind<4>{})),
              std::tuple(1, 2, 3, 4));
  });
}

/// Knows whether it, or anything that it was copied from, was out of alignment.
template <std::size_t alignment>
struct alignas(alignment) Aligned {
  Aligned() : has_slipped(is_off(this)) {}
  Aligned(const Aligned& other) : has_slipped(other.has_slipped || is_off(this)) {}
  [[nodiscard]] static bool is_off(Aligned* self) {
    const volatile auto address = reinterpret_cast<std::uintptr_t>(self);  // or it is assumed
    return address % alignment != 0;
  }
  bool has_slipped;
};

template <class M>
struct Relay : Actor<Relay<M>> {
  static Task<M> on(M message) {
    co_await yield();
    co_return message;
  }
};

template <class M>
Task<bool> slips_on_its_way(unsigned shard) {
  const M kept;
  const M answer = co_await spawn_on<Relay<M>>(shard).ask(kept);
  co_return answer.has_slipped;
}

TEST(Messages, StayAlignedInsideCoroutines) {
  run({.shards = 2}, []() -> Task<> {
    std::vector<Task<bool>> trips;
    for (unsigned trip = 0; trip < 16; ++trip) {
      trips.push_back(slips_on_its_way<Aligned<32>>(trip % 2));
      trips.push_back(slips_on_its_way<Aligned<1024>>(trip % 2));
    }
    EXPECT_THAT(co_await when_all(trips), ::testing::Each(false));
  });
}

struct Receipts;

/// With no move constructor, each copy on the way says goodbye.
struct Talkative {
  ~Talkative();
  Ref<Receipts> to;
};

struct Receipts : Actor<Receipts> {
  void on(const Talkative&) { ++count; }
  int on(Kind<0>) const { return count; }
  Timer on(Kind<1>) { return after(1h, Kind<0>{}); }
  int count = 0;
};

Talkative::~Talkative() { to.send(Kind<0>{}); }

TEST(Messages, FromAnotherThreadMaySendFromTheirDestructor) {
  Runtime runtime{{.shards = 1}};
  const auto receipts =
      runtime.block_on([]() -> Task<Ref<Receipts>> { co_return spawn<Receipts>(); });
  receipts.send(Talkative{receipts});
  EXPECT_EQ(runtime.block_on([&] { return receipts.ask(Kind<0>{}); }), 1);
}

TEST(ActorTimers, ThatOutliveTheirRuntimeDoNothing) {
  const Timer timer = run([] { return spawn<Receipts>().ask(Kind<1>{}); });
  timer.reset();
  EXPECT_FALSE(timer.is_active());
  timer.cancel();
}

TEST(Timeouts, TakeNamedAwaitablesAndNestAroundAFuture) {
  run({.shards = 1}, []() -> Task<> {
    const auto receipts = spawn<Receipts>();
    auto future = receipts.ask(Kind<0>{});
    EXPECT_EQ(co_await timeout_after(aids::patience, future), 0);
    auto task = slips_on_its_way<Aligned<16>>(0);
    EXPECT_FALSE(co_await timeout_at(now() + aids::patience, task));
    EXPECT_THAT(co_await aids::error_from<Timeout>(
                    timeout_after(aids::patience, timeout_after(1ms, receipts.stopped()))),
                ::testing::HasSubstr("0.001 s"));
  });
}

}  // namespace corners
}  // namespace
