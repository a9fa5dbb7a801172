// A payer handles nothing else until the payee has confirmed the transfer.
#include "savina.hpp"
#include "waves.hpp"

namespace bench::banking {
namespace {

using troupe::Ref;

class Account;
class Teller;

struct Pay {
  Ref<Account> payee;
  Count amount;
};
struct Credit {
  Count amount;
};

class Account : public troupe::Actor<Account> {
 public:
  explicit Account(Ref<Teller> teller) : teller_(teller) {}

  Count on(Credit credit) {
    balance_ += credit.amount;
    return credit.amount;
  }

  troupe::Task<> on(Pay pay) {
    balance_ -= pay.amount;
    const Count received = co_await pay.payee.ask(Credit{pay.amount});
    teller_.send(Done{received});
  }

 private:
  Ref<Teller> teller_;
  Count balance_ = 0;
};

class Teller : public Waves<Teller> {
 public:
  Teller(Arguments args, Ref<Tally> tally) : Waves(args, tally), accounts_(args["actors"]) {
    for (Count i = 0; i < std::ssize(accounts_); ++i) {
      accounts_[i] = troupe::spawn_on<Account>(shard_for(i), self());
    }
  }

  void begin(Count amount) {
    const auto [payer, payee] = pick_accounts(random_, std::ssize(accounts_));
    accounts_[payer].send(Pay{accounts_[payee], amount});
  }

 private:
  std::vector<Ref<Account>> accounts_;
  Random random_{1};
};

const Workload workload{"banking", in_service<Teller::app>};

}  // namespace
}  // namespace bench::banking
