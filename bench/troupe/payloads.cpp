// What the kind of message costs: its size, and how many kinds an actor takes.
#include <array>
#include <string>
#include <utility>

#include "stage.hpp"

namespace bench::payloads {
namespace {

using troupe::Ref;

template <std::size_t kBytes, int kKind = 0>
struct Blob {
  std::array<char, kBytes> bytes{1};
};

class Sink : public troupe::Actor<Sink> {
 public:
  Sink(Count count, Ref<Tally> tally) : count_(count), tally_(tally) {}

  template <std::size_t kBytes, int kKind>
  void on(const Blob<kBytes, kKind>& blob) {
    add(blob.bytes[0]);
  }
  void on(const std::string& text) { add(text.empty() ? 0 : 1); }

 private:
  void add(Count one) {
    sum_ += one;
    if (sum_ == count_) tally_.send(Done{sum_});
  }

  Count count_;
  Count sum_ = 0;
  Ref<Tally> tally_;
};

using Send = void (*)(Ref<Sink>, Random&);

template <Send kSend>
class Source : public troupe::Actor<Source<kSend>> {
 public:
  Source(Ref<Sink> sink, Count count) : sink_(sink), left_(count) {}

  void on(Go) {
    for (int i = 0; i < 100; ++i, --left_) kSend(sink_, random_);
    if (left_ > 0) this->self().send(Go{});
  }

  static troupe::Task<> app(Arguments args) {
    const auto tally = troupe::spawn<Tally>();
    const auto sink = troupe::spawn_on<Sink>(shard_for(1), args["count"], tally);
    co_await time_actor(tally, troupe::spawn<Source>(sink, args["count"]));
  }

 private:
  Ref<Sink> sink_;
  Count left_;
  Random random_{1};
};

template <std::size_t kBytes, int kKind = 0>
void send_blob(Ref<Sink> sink, Random&) {
  sink.send(Blob<kBytes, kKind>{});
}

void send_text(Ref<Sink> sink, Random&) { sink.send(std::string(100, 'x')); }

void send_any_kind(Ref<Sink> sink, Random& random) {
  static constexpr auto kSends = []<int... kKind>(std::integer_sequence<int, kKind...>) {
    return std::array<Send, sizeof...(kKind)>{&send_blob<8, kKind>...};
  }(std::make_integer_sequence<int, 30>{});
  kSends[random.below(kSends.size())](sink, random);
}

const Workload medium{"payload_200", in_service<Source<send_blob<200>>::app>};
const Workload large{"payload_64k", in_service<Source<send_blob<65536>>::app>};
const Workload text{"payload_string", in_service<Source<send_text>::app>};
const Workload kinds{"thirty_types", in_service<Source<send_any_kind>::app>};

}  // namespace
}  // namespace bench::payloads
