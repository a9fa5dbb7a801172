// error: this array would not be copied
#include <troupe/troupe.hpp>

struct Sum : troupe::Actor<Sum> {
  explicit Sum(const int*) {}
};

void make(const int (&numbers)[3]) { troupe::spawn<Sum>(numbers); }
