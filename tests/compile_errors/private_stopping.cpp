// error: would never run
#include <troupe/troupe.hpp>

class Shy final : public troupe::Actor<Shy> {
 public:
  void on(int) {}

 private:
  troupe::Task<> on(const troupe::Stopping&) { co_return; }
};

void make() { troupe::spawn<Shy>(); }
