// error: a message must own its data
#include <troupe/troupe.hpp>

struct Printer : troupe::Actor<Printer> {
  void on(std::string_view) {}
};

void print(troupe::Ref<Printer> printer) { printer.send(std::string_view{"text"}); }
