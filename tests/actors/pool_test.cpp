#include <atomic>
#include <memory>
#include <stdexcept>
#include <thread>

#include "latch.hpp"
#include "runtime_aids.hpp"

namespace {
namespace pooling {

using namespace std::chrono_literals;
using testing::HasSubstr;
using troupe::Task;
using Latch = std::shared_ptr<aids::Latch>;

TEST(Pool, RunsJobsOffTheShardAndReturnsTheirResultsOrExceptions) {
  troupe::run({.shards = 2}, []() -> Task<> {
    EXPECT_NE(co_await troupe::blocking([] { return std::this_thread::get_id(); }),
              std::this_thread::get_id());
    EXPECT_EQ(co_await troupe::blocking([](std::string text) { return text + "!"; }, "hi"), "hi!");
    EXPECT_THROW(co_await troupe::blocking([] { throw std::range_error{"job"}; }),
                 std::range_error);
    std::vector<troupe::Future<int>> squares;
    squares.reserve(10'000);
    for (int value = 0; value < 10'000; ++value) {
      squares.push_back(troupe::blocking([](int root) { return root * root; }, value));
    }
    for (int value = 0; value < 10'000; ++value) EXPECT_EQ(co_await squares[value], value * value);
  });
}

TEST(Pool, GivesJobsThatBlockAThreadEach) {
  troupe::run({.shards = 1, .pool_threads = 8}, []() -> Task<> {
    for (int round = 0; round < 3; ++round) {
      const auto meeting = std::make_shared<aids::Latch>(8);
      std::vector<troupe::Future<>> jobs;
      jobs.reserve(8);
      for (int count = 0; count < 8; ++count) {
        jobs.push_back(troupe::blocking([](Latch all) { all->arrive_and_wait(); }, meeting));
        if (round == 1) co_await troupe::sleep(200us);
      }
      for (auto& job : jobs) EXPECT_NO_THROW(co_await troupe::timeout_after(60s, std::move(job)));
    }
  });
}

TEST(Pool, SkipsACancelledJobThatHasNotStartedAndFinishesOneThatHas) {
  const aids::Journal journal;
  troupe::run({.shards = 1, .pool_threads = 1}, [&]() -> Task<> {
    const auto release = std::make_shared<aids::Latch>(1);
    const auto job = [](Latch gate, aids::Journal into, std::string name) {
      into.add(name + " began");
      gate->wait();
      into.add(name + " ended");
    };
    auto first = troupe::blocking(job, release, journal, "first");
    auto second = troupe::blocking(job, release, journal, "second");
    while (journal.entries().empty()) co_await troupe::sleep(1ms);
    EXPECT_THROW(co_await troupe::timeout_after(1ms, std::move(first)), troupe::Timeout);
    EXPECT_THAT(
        co_await aids::error_from<troupe::Timeout>(troupe::timeout_after(1ms, std::move(second))),
        HasSubstr("pool job"));
    release->count_down();
  });
  EXPECT_THAT(journal.entries(), testing::ElementsAre("first began", "first ended"));
}

TEST(Pool, KeepsStalledLookupsFromHoldingUpOtherJobs) {
  troupe::run({.shards = 1, .pool_threads = 2}, []() -> Task<> {
    const auto release = std::make_shared<aids::Latch>(1);
    std::vector<troupe::Future<>> lookups;
    lookups.reserve(100);
    for (int count = 0; count < 100; ++count) {
      lookups.push_back(troupe::detail::blocking_in(
          troupe::detail::Allowance::lookup, [](Latch gate) { gate->wait(); }, release));
    }
    EXPECT_EQ(co_await troupe::timeout_after(60s, troupe::blocking([] { return 1; })), 1);
    release->count_down();
    for (auto& lookup : lookups) co_await lookup;
  });
}

struct Root {
  int value;
};

Root root_of(int square) {
  if (square < 0) throw std::domain_error{"negative"};
  return {square / 3};
}

template <class Self>
class Delegator : public troupe::Actor<Self> {
 public:
  void on(int square, troupe::Reply<int> reply) {
    reply_ = std::move(reply);
    this->offload(root_of, square);
  }
  void on(Root root) { reply_.send(root.value); }

 protected:
  troupe::Reply<int> reply_;
};

class Careless : public Delegator<Careless> {};

class Careful : public Delegator<Careful> {
 public:
  using Delegator::on;
  void on(troupe::JobFailed failure) { reply_.fail(failure.error); }
};

TEST(Pool, DeliversAnOffloadedResultOrExceptionToTheActor) {
  const aids::CapturedLog log;
  troupe::run({.shards = 2}, []() -> Task<> {
    const auto careful = troupe::spawn_on<Careful>(1);
    EXPECT_THROW(co_await careful.ask(-1), std::domain_error);
    EXPECT_EQ(co_await careful.ask(9), 3);
    EXPECT_THROW(co_await troupe::spawn<Careless>().ask(-1), troupe::ActorGone);
  });
  EXPECT_THAT(log.lines(), testing::Contains(HasSubstr("negative")));
}

}  // namespace pooling
}  // namespace
