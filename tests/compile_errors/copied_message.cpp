// error: cannot be copied: send it with std::move
#include <memory>
#include <troupe/troupe.hpp>

struct Parcel {
  std::unique_ptr<int> content;
};
struct Porch : troupe::Actor<Porch> {
  static void on(Parcel) {}
};

void deliver(troupe::Ref<Porch> porch, Parcel parcel) { porch.send(parcel); }
