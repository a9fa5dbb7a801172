#include "actors/room.hpp"

#include "runtime_aids.hpp"
#include "troupe/sim.hpp"

namespace {
namespace room_test {

using namespace std::chrono_literals;
using namespace troupe;

TEST(SimulatedRoom, AnswersTheMomentThatItHasCaughtUpOrRefusesIfItNeverDoes) {
  simulate([]() -> Task<> {
    const auto room = spawn<chat::Room>("lobby", chat::History{});
    Future<> soon = room.ask(chat::CatchUp{7}, 1h);
    Future<> never = room.ask(chat::CatchUp{8}, 1h);
    co_await sleep(1001us);
    EXPECT_FALSE(soon.is_ready());

    chat::Stored stored;
    stored.messages.emplace_back().sequence = 7;
    const Instant heard = now();
    room.send(std::move(stored));
    co_await soon;
    EXPECT_LT(now() - heard, 10us) << "a few turns, each of which takes virtual nanoseconds";
    EXPECT_EQ(co_await aids::error_from<Refused>(std::move(never)),
              "this server is behind the others");
  });
}

}  // namespace room_test
}  // namespace
