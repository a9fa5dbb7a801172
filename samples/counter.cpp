// The smallest useful actor: its `on` overloads are its protocol, and a return value is a reply.

#include <troupe/troupe.hpp>

struct Add {
  int n;
};
struct Get {};

class Counter : public troupe::Actor<Counter> {
 public:
  void on(Add add) { total_ += add.n; }
  int on(Get) const { return total_; }

 private:
  int total_ = 0;
};

troupe::Task<> app() {
  troupe::Ref<Counter> counter = troupe::spawn_on<Counter>(1);
  counter.send(Add{2});
  fmt::print("{}\n", co_await counter.ask(Get{}));
}

int main() { troupe::run({.shards = 2}, app); }
