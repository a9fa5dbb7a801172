// error: no public on() for exactly this message type
#include <troupe/troupe.hpp>

struct Scale : troupe::Actor<Scale> {
  void on(double) {}
};

void weigh(troupe::Ref<Scale> scale) { scale.send(1); }
