#include "load/trial.hpp"

#include <algorithm>
#include <stdexcept>

namespace chat::load {
namespace {

using namespace std::chrono_literals;
using Crews = std::vector<troupe::Ref<Crew>>;
using Seconds = std::chrono::duration<double>;

troupe::Task<Score> total_score(const Crews& crews) {
  Score total;
  for (const auto crew : crews) total.merge(co_await crew.ask(Crew::GetScore{}, 60s));
  co_return total;
}

troupe::Task<> connect_all(const Crews& crews, unsigned clients) {
  for (const auto crew : crews) crew.send(Crew::Connect{});
  for (unsigned checks = 1;; ++checks) {
    co_await troupe::sleep(50ms);
    const Score score = co_await total_score(crews);
    if (score.errors > 0) {
      throw std::runtime_error(
          fmt::format("after {} clients: {}", score.connected, score.first_error));
    }
    if (score.connected == clients || checks % 20 == 0) {
      fmt::print(stderr, "{} of {} clients connected\n", score.connected, clients);
    }
    if (score.connected == clients) co_return;
  }
}

troupe::Task<> talk(const Crews& crews, Seconds length) {
  const troupe::Instant began = troupe::now();
  for (const auto crew : crews) crew.send(Crew::Speak{});
  for (Seconds next = 1s; next < length; next += 1s) {
    co_await troupe::sleep(next - (troupe::now() - began));
    const Score score = co_await total_score(crews);
    fmt::print(stderr, "{:4.0f} s  {} sent, {} delivered\n", next.count(), score.sent,
               score.delivered);
  }
  co_await troupe::sleep(length - (troupe::now() - began));
  for (const auto crew : crews) crew.send(Crew::Hush{});
}

/// Until all has arrived, or nothing has for a while.
troupe::Task<Score> await_stragglers(const Crews& crews) {
  const troupe::Instant hushed = troupe::now();
  while (true) {
    const Score score = co_await total_score(crews);
    const bool is_stuck =
        troupe::now() - std::max(hushed, score.last_delivery) > (score.errors > 0 ? 1s : 10s);
    if (score.delivered >= score.expected || is_stuck) co_return score;
    co_await troupe::sleep(20ms);
  }
}

troupe::Task<std::size_t> rooms_that_disagree(const Crews& crews) {
  Orders all;
  for (const auto crew : crews) {
    Orders orders = co_await crew.ask(Crew::GetOrders{});
    for (auto& [room, digests] : orders) all[room].merge(digests);
  }
  co_return std::ranges::count_if(all, [](const auto& room) { return room.second.size() > 1; });
}

}  // namespace

troupe::Task<bool> run_trial(Plan plan, Seconds length) {
  Crews crews;
  for (unsigned shard = 0; shard < troupe::shard_count(); ++shard) {
    crews.push_back(troupe::spawn_on<Crew>(shard, plan));
  }
  co_await connect_all(crews, plan.clients);
  const troupe::Instant began = troupe::now();
  co_await talk(crews, length);
  const Score score = co_await await_stragglers(crews);
  const std::size_t disagreeing = co_await rooms_that_disagree(crews);

  const Seconds taken = std::max<Seconds>(length, score.last_delivery - began);
  const std::uint64_t lost = score.expected - std::min(score.expected, score.delivered);
  const auto per_second = [&](std::uint64_t count) {
    return static_cast<double>(count) / taken.count();
  };
  const auto ms = [&](double share) { return score.latency.quantile(share).count(); };
  fmt::print("messages    {} ({:.0f} a second)\n", score.sent, per_second(score.sent));
  fmt::print("deliveries  {} ({:.0f} a second)\n", score.delivered, per_second(score.delivered));
  fmt::print("latency     p50 {:.2f} ms, p90 {:.2f} ms, p99 {:.2f} ms, max {:.2f} ms\n", ms(0.5),
             ms(0.9), ms(0.99), ms(1));
  fmt::print("lost        {}\n", lost);
  fmt::print("misordered  {} deliveries, {} rooms\n", score.misordered, disagreeing);
  if (score.errors > 0) fmt::print("errors      {}, first: {}\n", score.errors, score.first_error);
  co_return lost == 0 && score.misordered == 0 && disagreeing == 0 && score.errors == 0;
}

}  // namespace chat::load
