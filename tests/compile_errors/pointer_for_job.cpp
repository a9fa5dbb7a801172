// error: cannot take a view or a raw pointer
#include <troupe/troupe.hpp>

auto twice(const int* value) {
  return troupe::blocking([](const int* pointer) { return 2 * *pointer; }, value);
}
