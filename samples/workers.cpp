// Spreads work over a group, and gathers the answers.

#include <numeric>
#include <troupe/troupe.hpp>
#include <vector>

using namespace std::chrono_literals;

struct Square {
  int n;
};
struct Count {};

class Worker : public troupe::Actor<Worker> {
 public:
  int on(Square square) {
    ++jobs_;
    return square.n * square.n;
  }
  int on(Count) const { return jobs_; }

 private:
  int jobs_ = 0;
};

// It needs to know only what its actor can do, not what that is.
troupe::Task<int> square_of(int n, troupe::Recipient<int(Square)> squarer) {
  co_return co_await squarer.ask(Square{n});
}

troupe::Task<> app() {
  const auto workers = troupe::supervise_workers<Worker>(4);

  std::vector<troupe::Future<int>> answers;
  for (int n = 1; n <= 100; ++n) answers.push_back(workers.next().ask(Square{n}));
  const std::vector<int> squares = co_await troupe::when_all(answers);
  fmt::print("the sum is {}\n", std::reduce(squares.begin(), squares.end()));

  const auto [nine, sixteen] = co_await troupe::when_all(square_of(3, workers.for_key("ada")),
                                                         square_of(4, workers.for_key("bob")));
  fmt::print("{} and {}\n", nine, sixteen);

  const auto first = co_await troupe::when_any(square_of(5, workers.next()), troupe::sleep(1min));
  if (first.index() == 0) fmt::print("{}\n", std::get<0>(first));

  for (const int jobs : co_await workers.ask_all(Count{})) fmt::print("{} jobs\n", jobs);
}

int main() { troupe::run({.shards = 2}, app); }
