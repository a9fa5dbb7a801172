// error: would never run
#include <troupe/troupe.hpp>

class Shy : public troupe::Actor<Shy> {
  void on(troupe::Started) {}
};

void make() { troupe::spawn<Shy>(); }
