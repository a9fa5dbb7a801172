// error: so it cannot capture
#include <troupe/troupe.hpp>

auto twice(int value) {
  return troupe::blocking([&value] { return 2 * value; });
}
