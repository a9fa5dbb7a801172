// One actor sends numbers to another, a batch from each handler.
#include "stage.hpp"

namespace bench::stream {
namespace {

using troupe::Ref;

struct Item {
  Count number;
};

class Consumer : public troupe::Actor<Consumer> {
 public:
  Consumer(Count items, Ref<Tally> tally) : left_(items), tally_(tally) {}

  void on(Item item) {
    sum_ += item.number;
    if (--left_ == 0) tally_.send(Done{sum_});
  }

 private:
  Count left_;
  Count sum_ = 0;
  Ref<Tally> tally_;
};

class Producer : public troupe::Actor<Producer> {
 public:
  Producer(Ref<Consumer> consumer, Count items, Count batch)
      : consumer_(consumer), items_(items), batch_(batch) {}

  void on(Go) {
    const Count first = std::exchange(sent_, sent_ + batch_);
    for (Count number = first, end = sent_; number < end; ++number) consumer_.send(Item{number});
    if (sent_ < items_) self().send(Go{});
  }

 private:
  Ref<Consumer> consumer_;
  Count items_;
  Count batch_;
  Count sent_ = 0;
};

troupe::Task<> app(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  const auto consumer = troupe::spawn_on<Consumer>(shard_for(1), args["count"], tally);
  co_await time_actor(tally, troupe::spawn<Producer>(consumer, args["count"], args["batch"]));
}

const Workload workload{"stream", in_service<app>};

}  // namespace
}  // namespace bench::stream
