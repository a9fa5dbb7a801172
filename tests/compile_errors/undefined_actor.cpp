// error: define this actor somewhere in the file that spawns it
#include <troupe/troupe.hpp>

class Elsewhere;

void begin() { troupe::spawn<Elsewhere>(); }
