// error: answer is not of the type that the Recipient lists
#include <troupe/troupe.hpp>

struct Get {};
struct Gauge : troupe::Actor<Gauge> {
  static double on(Get) { return 0.5; }
};

troupe::Recipient<int(Get)> convert(troupe::Ref<Gauge> gauge) { return gauge; }
