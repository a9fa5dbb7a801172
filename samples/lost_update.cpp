// A race, planted on purpose: two clerks read a balance and then write it back. Most seeds pass.
// The program looks for one that does not, prints its trace, and replays it.

#include <troupe/sim.hpp>

using namespace std::chrono_literals;

struct Read {};
struct Write {
  int balance;
};
struct Deposit {
  int amount;
};

class Account : public troupe::Actor<Account> {
 public:
  int on(Read) const { return balance_; }
  void on(Write write) { balance_ = write.balance; }

 private:
  int balance_ = 0;
};

class Clerk : public troupe::Actor<Clerk> {
 public:
  explicit Clerk(troupe::Ref<Account> account) : account_(account) {}

  // The cure is to send the account the Deposit itself.
  troupe::Task<> on(Deposit deposit) {
    const int balance = co_await account_.ask(Read{});
    co_await account_.ask(Write{balance + deposit.amount});
  }

 private:
  troupe::Ref<Account> account_;
};

troupe::Task<> app() {
  const auto account = troupe::spawn<Account>();
  auto first = troupe::spawn_on<Clerk>(1, account).ask(Deposit{10});
  co_await troupe::sleep(100us);  // nearly always long enough
  co_await troupe::spawn_on<Clerk>(2, account).ask(Deposit{5});
  co_await first;
  const int balance = co_await account.ask(Read{});
  if (balance != 15) throw std::runtime_error(fmt::format("the balance is {}, not 15", balance));
}

int main() {
  const auto failure = troupe::sim::find_failing_seed(1000, {.shards = 3}, app);
  if (!failure) return 1;
  fmt::print("seed {}: {}\n{}", failure->seed, failure->error, failure->trace);

  const auto replay = troupe::sim::find_failing_seed(1, {.seed = failure->seed, .shards = 3}, app);
  if (!replay || replay->trace != failure->trace) return 1;
  fmt::print("the replay fails in just the same way\n");
}
