// Producers and consumers meet at a buffer, which holds the producers back when it is full.
#include "savina.hpp"
#include "stage.hpp"

namespace bench::bounded_buffer {
namespace {

using troupe::Ref;

class Buffer;
class Consumer;
class Producer;

struct Put {
  Ref<Producer> from;
  Count item;
};
struct Use {
  Count item;
};
struct Used {
  Ref<Consumer> by;
  Count item;
};

class Producer : public troupe::Actor<Producer> {
 public:
  Producer(Ref<Buffer> buffer, Count items) : buffer_(buffer), left_(items) {}

  void on(Go) {
    if (left_ > 0) buffer_.send(Put{self(), left_--});
  }

 private:
  Ref<Buffer> buffer_;
  Count left_;
};

class Consumer : public troupe::Actor<Consumer> {
 public:
  explicit Consumer(Ref<Buffer> buffer) : buffer_(buffer) {}

  void on(Use use) { buffer_.send(Used{self(), use.item}); }

 private:
  Ref<Buffer> buffer_;
};

constexpr auto give = [](Ref<Consumer> consumer, Count item) { consumer.send(Use{item}); };
constexpr auto resume = [](Ref<Producer> producer) { producer.send(Go{}); };

class Buffer : public troupe::Actor<Buffer> {
 public:
  Buffer(Arguments args, Ref<Tally> tally)
      : places_(args), pairs_(args["actors"]), left_(args["count"]), tally_(tally) {}

  void on(Go) {
    for (Count i = 0; i < pairs_; ++i) {
      places_.take(troupe::spawn_on<Consumer>(shard_for(i), self()), give, resume);
      resume(troupe::spawn_on<Producer>(shard_for(i), self(), left_ / pairs_));
    }
  }
  void on(Put put) { places_.put(put.from, put.item, give, resume); }
  void on(Used used) {
    sum_ += used.item;
    if (--left_ == 0) tally_.send(Done{sum_});
    places_.take(used.by, give, resume);
  }

 private:
  BoundedBuffer<Ref<Producer>, Ref<Consumer>> places_;
  Count pairs_;
  Count left_;
  Count sum_ = 0;
  Ref<Tally> tally_;
};

troupe::Task<> app(Arguments args) {
  const auto tally = troupe::spawn<Tally>();
  co_await time_actor(tally, troupe::spawn<Buffer>(args, tally));
}

const Workload workload{"bounded_buffer", in_service<app>};

}  // namespace
}  // namespace bench::bounded_buffer
