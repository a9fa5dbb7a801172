// Each actor pings a random other, and again when the pong comes.
#include <troupe/observe.hpp>

#include "stage.hpp"

namespace bench::big {
namespace {

using troupe::Ref;

class Member;

struct Crowd {
  std::span<const Ref<Member>> members;
};
struct Ping {
  Ref<Member> from;
};
struct Pong {};

class Member : public troupe::Actor<Member> {
 public:
  Member(Count seed, Count pings, Ref<Tally> tally) : random_(seed), pings_(pings), tally_(tally) {}

  void on(Crowd crowd) { crowd_ = crowd.members; }
  void on(Go) { crowd_[random_.below(std::ssize(crowd_))].send(Ping{self()}); }
  void on(Ping ping) const { ping.from.send(Pong{}); }
  void on(Pong) {
    if (++pongs_ == pings_) return tally_.send(Done{2 * pongs_});
    on(Go{});
  }

 private:
  std::span<const Ref<Member>> crowd_;
  Random random_;
  Count pings_;
  Count pongs_ = 0;
  Ref<Tally> tally_;
};

// The members refer to `crowd`, so it must outlive their work.
void gather(std::vector<Ref<Member>>& crowd, Ref<Tally> tally, Arguments args) {
  const Count pings = args["count"] / (2 * args["actors"]);
  crowd.resize(args["actors"]);
  for (Count i = 0; i < std::ssize(crowd); ++i) {
    crowd[i] = troupe::spawn_on<Member>(shard_for(i), i, pings, tally);
  }
  for (const auto member : crowd) member.send(Crowd{crowd});
}

troupe::Task<> app(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  std::vector<Ref<Member>> crowd;
  gather(crowd, tally, args);
  co_await time_actors(tally, crowd);
}

enum class Cost { queue_items, wake_ups, memory };

template <Cost kCost>
troupe::Task<> count_cost(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  std::vector<Ref<Member>> crowd;
  gather(crowd, tally, args);
  for (const auto member : crowd) member.send(Go{});
  const Count messages = co_await tally.ask(Tally::SumOf{std::ssize(crowd)}, kPatience);
  if constexpr (kCost == Cost::memory) {
    report_value(static_cast<double>(heap_bytes()) / 1e3 / troupe::shard_count(), messages);
  } else {
    const char* name = kCost == Cost::wake_ups ? "troupe_sleeps_total" : "troupe_blocks_sent_total";
    const troupe::Metrics metrics = co_await troupe::metrics(kPatience);
    report_value(1000 * metrics.total(name) / static_cast<double>(messages), messages);
  }
}

const Workload workload{"big", in_service<app>};
const Workload under_simulation{"simulated_big", simulated<app>};
const Workload queue_items{"big_queue_items", in_service<count_cost<Cost::queue_items>>};
const Workload wake_ups{"big_wake_ups", in_service<count_cost<Cost::wake_ups>>};
const Workload memory{"big_memory", in_service<count_cost<Cost::memory>>};

}  // namespace
}  // namespace bench::big
