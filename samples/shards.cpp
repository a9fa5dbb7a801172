// Actors on different shards run in parallel. A ref works the same wherever its actor is.

#include <cstdint>
#include <troupe/troupe.hpp>
#include <vector>

struct SumOfSquares {
  std::int64_t first;
  std::int64_t last;
};

class Adder : public troupe::Actor<Adder> {
 public:
  std::int64_t on(SumOfSquares range) const {
    fmt::print("{} works on shard {}\n", self(), troupe::this_shard());
    std::int64_t sum = 0;
    for (std::int64_t n = range.first; n <= range.last; ++n) sum += n * n;
    return sum;
  }
};

troupe::Task<> app() {
  // Each ask is sent at the call, so all are under way before the first is awaited.
  std::vector<troupe::Future<std::int64_t>> parts;
  for (unsigned shard = 0; shard < troupe::shard_count(); ++shard) {
    const std::int64_t first = shard * 1000;
    parts.push_back(troupe::spawn_on<Adder>(shard).ask(SumOfSquares{first + 1, first + 1000}));
  }

  std::int64_t total = 0;
  for (auto& part : parts) total += co_await part;
  fmt::print("total {}\n", total);
}

int main() { troupe::run({.shards = 4}, app); }
